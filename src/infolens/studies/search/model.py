"""A network that a search trained, with all that it needs to predict on new images."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from infolens.core.state import stored
from infolens.models.fitted_networks import BuiltInNetwork
from infolens.models.pipelines.images import FromScratch
from infolens.models.pipelines.pixels import ImageForm
from infolens.representations.storage import Fitted
from infolens.representations.transformer import Representation, fitted_state

if TYPE_CHECKING:
    from torch import nn


@stored("searched-network")
@dataclass(frozen=True, eq=False)
class SearchedNetwork(FromScratch):
    """The `classes` are None for regression, and `targets` names the label columns."""

    representation: Fitted
    fitted: BuiltInNetwork
    classes: tuple[str, ...] | None
    targets: tuple[str, ...]
    validation_loss: float
    test_loss: float

    @classmethod
    def of(
        cls,
        form: ImageForm,
        representation: Representation,
        fitted: BuiltInNetwork,
        *,
        classes: tuple[str, ...] | None,
        targets: tuple[str, ...],
        validation_loss: float,
        test_loss: float,
    ) -> Self:
        state, family = fitted_state(representation), fitted.architecture.family
        losses = validation_loss, test_loss
        return cls(form, state, family, "arrays", fitted, classes, targets, *losses)

    def network(self) -> nn.Module:
        """It takes the representation's coefficients, and not the pixels."""
        return self.fitted.module()


def input_shape(representation: Representation, image_shape: tuple[int, ...]) -> tuple[int, ...]:
    """The (channels, height, width) that a network gets from a fitted candidate."""
    _, *sides, channels = representation.transform(np.zeros((1, *image_shape), np.uint8)).shape
    return (channels, *sides)
