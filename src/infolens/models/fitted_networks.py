"""Networks that have learnt. Their weights are arrays, and PyTorch loads only when one runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from infolens.core.arrays import Array, Floats
from infolens.core.state import stored
from infolens.models.naming import UnusableError
from infolens.networks.architectures import Architecture
from infolens.targets.base import TargetScale

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedNetwork(ABC):
    """The trained `weights` of a module with so many `outputs`. Numbers come on a `scale`."""

    weights: Mapping[str, Array] = field(repr=False)
    outputs: int
    scale: TargetScale | None
    _module: nn.Module | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, module: nn.Module, outputs: int, scale: TargetScale | None, **design: Any) -> Self:
        """The state of a trained `module`, which stays in use on its device."""
        weights = {name: w.numpy(force=True) for name, w in module.state_dict().items()}
        fitted = cls(weights=weights, outputs=outputs, scale=scale, **design)
        object.__setattr__(fitted, "_module", module)
        return fitted

    def module(self, device: str | None = None) -> nn.Module:
        """The network, moved to `device` if one is named. A stored one starts on the CPU."""
        import torch

        from infolens.networks.examples import choose_device

        module = self._module
        if module is None:
            with torch.random.fork_rng([]):  # Its random first weights leave the caller's seed.
                module = self._build().eval()
            module.load_state_dict({name: torch.tensor(w) for name, w in self.weights.items()})
            object.__setattr__(self, "_module", module)
        return module if device is None else module.to(choose_device(device))

    def predict(self, inputs: Array) -> Floats:
        """Logits, or numbers in the target's units."""
        return predictions_of(self.module(), inputs, self.scale)

    @abstractmethod
    def _build(self) -> nn.Module:
        """A module that the weights fit."""


@stored("network")
@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltInNetwork(FittedNetwork):
    """One of the built-in architectures, for inputs of (channels, height, width)."""

    architecture: Architecture
    input_shape: tuple[int, ...]

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the weights alone. Tensors would go through shared memory."""
        return vars(self) | {"_module": None}

    def _build(self) -> nn.Module:
        from infolens.networks.modules import build_network

        return build_network(self.architecture, self.input_shape, self.outputs)


def predictions_of(network: nn.Module, inputs: Array, scale: TargetScale | None) -> Floats:
    """Logits, or numbers in the target's units, for inputs that have their channels last."""
    from infolens.networks.training import outputs_of

    outputs = outputs_of(network, inputs)
    if not np.isfinite(outputs).all():
        raise UnusableError("it gave NaN or infinite outputs")
    return outputs if scale is None else scale.restore(outputs)
