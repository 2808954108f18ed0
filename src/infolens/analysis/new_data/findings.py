"""What is found about a test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from infolens.analysis.new_data.scoring import falls_short
from infolens.evaluation.metrics import Metric
from infolens.kinds.contents import Preview


class ShiftedColumn(NamedTuple):
    """A column that differs, with a few words on what it holds in the `old` and `new` examples."""

    name: str
    old: str
    new: str


@dataclass(frozen=True, eq=False)
class ShiftFindings:
    """How well the inputs tell the test examples from the training examples.

    Attributes
    ----------
    auc : Metric
        That of a classifier of the two sets, on held-out examples.
    is_large : bool
        Whether it is significant, and high enough to matter whatever the model makes of it.
    columns : sequence of ShiftedColumn
        Those that carry a significant shift.
    typical : sequence of (name, preview)
        For images, texts and the like, the new examples that are least like the old.
    """

    auc: Metric
    is_significant: bool
    is_large: bool
    columns: Sequence[ShiftedColumn] = ()
    typical: Sequence[tuple[str, Preview | str]] = ()


@dataclass(frozen=True, eq=False)
class NewDataFindings:
    """The kept model on a test set.

    Attributes
    ----------
    samples : int
        How many examples are behind `metrics` or, without labels, behind the estimate.
    copies : int
        How many more repeat training examples.
    metrics : mapping or None
        There are none without labels.
    shift : ShiftFindings or None
        There is none for very few examples.
    estimated : mapping or None
        The metrics to expect by the inputs alone. There are none without `shift`, or where the
        examples lie too far outside the training data.
    """

    name: str
    samples: int
    copies: int
    metrics: Mapping[str, Metric] | None
    shift: ShiftFindings | None
    estimated: Mapping[str, Metric] | None

    @property
    def is_too_far(self) -> bool:
        return self.shift is not None and self.shift.is_significant and self.estimated is None

    def falls_short_of(self, headline: Mapping[str, Metric]) -> bool:
        """Whether the measured figure or, without labels, the estimate is clearly the worse."""
        figures = self.metrics or self.estimated or {}
        name = next((name for name in headline if name in figures), None)
        return name is not None and falls_short(name, headline[name], figures[name])
