"""The categories of new rows that training never saw, counted over any number of batches."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from infolens.core.notes import Note, counted
from infolens.data.tables.layout import listed

_MOST_NAMED = 3


@dataclass(frozen=True)
class Unseen:
    """For each column: how many of the `rows` hold one (`counts`), and the first `names`."""

    rows: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    names: Mapping[str, list[str]] = field(default_factory=dict)

    def __add__(self, later: "Unseen") -> "Unseen":
        counts, names = self.counts + later.counts, {}
        for column in counts:
            both = dict.fromkeys([*self.names.get(column, []), *later.names.get(column, [])])
            names[column] = list(both)[: _MOST_NAMED + 1]  # The last shows that there are others.
        return Unseen(self.rows + later.rows, counts, names)

    @property
    def notes(self) -> list[Note]:
        """A category that is spelt anew tells the model nothing, and nothing else shows that."""
        return [
            Note("unseen-categories", name, self._message(name)) for name in sorted(self.counts)
        ]

    def _message(self, column: str) -> str:
        names = self.names[column]
        return (
            f"the category in {self.counts[column]:,} of {counted(self.rows, 'row')} was not in "
            f"the training data: {listed(names[:_MOST_NAMED])}"
        ) + " and others" * (len(names) > _MOST_NAMED)
