"""A fitted candidate as a PyTorch module, to put in front of the user's own network."""

from typing import Any

import torch
from torch import nn

from infolens.core.errors import InputError
from infolens.representations.steps import Step, arrays_of
from infolens.representations.storage import Fitted


class RepresentationModule(nn.Module):
    """Maps (n, channels, height, width) images: uint8, or floats with white at 1."""

    def __init__(self, fitted: Fitted) -> None:
        super().__init__()
        height, width, channels = fitted.pixel_shape
        self.image_shape = (channels, height, width)
        self.steps = nn.Sequential(*map(_StepModule, fitted.steps))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        if images.shape[1:] != self.image_shape:
            raise InputError(
                f"The batch has shape {tuple(images.shape)}, but this representation was fitted "
                f"for images of shape {self.image_shape} (channels, height, width)."
            )
        if images.dtype == torch.bool:
            images = images.float()
        elif not images.is_floating_point():
            images = images / (65_535 if images.dtype == torch.uint16 else 255)
        values: torch.Tensor = self.steps(images.permute(0, 2, 3, 1))
        # With one channel, `contiguous` would keep the strides of channels that come last.
        return values.permute(0, 3, 1, 2).clone(memory_format=torch.contiguous_format)


class _StepModule(nn.Module):
    """Holds a step's arrays as buffers, so that they follow the module to its device."""

    def __init__(self, step: Step) -> None:
        super().__init__()
        self.kind: Any = type(step)
        for name, array in arrays_of(step).items():
            tensor = torch.tensor(array)
            self.register_buffer(name, tensor.float() if tensor.is_floating_point() else tensor)

    def forward(self, x: torch.Tensor) -> Any:
        tensors = {
            name: tensor.to(x.dtype) if tensor.is_floating_point() else tensor
            for name, tensor in self.named_buffers()
        }
        return self.kind(**tensors).forward(x)
