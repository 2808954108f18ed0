"""What every pipeline gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from infolens.core.arrays import Floats
from infolens.core.notes import Note
from infolens.core.progress import Progress
from infolens.data.dataset import Dataset
from infolens.models.unseen import Unseen


@dataclass(frozen=True, eq=False)
class Outputs:
    """Uncalibrated logits or numbers, for each example but those that were `skipped`, and why."""

    values: Floats
    skipped: Mapping[int, str] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    unseen: Unseen = field(default_factory=Unseen)


@dataclass(frozen=True, eq=False)
class FullPipeline(ABC):
    """A fitted model with all that prepares its inputs."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What kind of model it is, in a few words."""

    def inputs_of(self, data: Dataset) -> Any:
        """The examples of `data`, as `outputs` takes them."""
        return data

    @abstractmethod
    def outputs(self, examples: Any, device: str | None, progress: Progress) -> Outputs:
        """The outputs for new `examples`, none of which affects another's."""
