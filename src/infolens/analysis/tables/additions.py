"""What a text, a photograph or a sound adds to a table's other columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from infolens.analysis.tables.usable import TableModels
from infolens.core.arrays import Integers
from infolens.core.progress import Progress
from infolens.core.units import nats_per
from infolens.evaluation.engine import HeldOut
from infolens.evaluation.intervals import Estimate

_MOST_TRIED_ALONE = 4


@dataclass(frozen=True, eq=False)
class Addition:
    """How many bits of `information` some `columns` add to the rest, on the same held-out rows.

    `without` holds what the `models` predict from the `rest`, which are positions.
    """

    columns: tuple[str, ...]
    information: Estimate
    rest: Integers
    models: TableModels
    without: HeldOut

    def is_outdone_by(self, held_out: HeldOut) -> bool:
        """Whether that leads the model without these columns by more than a standard error."""
        lead, noise = held_out.paired_lead(self.without)
        return bool(lead > noise.variance**0.5)


def additions(models: TableModels, on_all: HeldOut, progress: Progress) -> Iterator[Addition]:
    """Leave out all the embedded columns, and then each alone, unless they are many or useless."""
    columns = models.data.columns
    embedded, modelled = np.flatnonzero(columns.embedded), np.flatnonzero(columns.modelled)
    singly = np.split(embedded, len(embedded)) if 1 < len(embedded) <= _MOST_TRIED_ALONE else []
    for left_out in [embedded, *singly]:
        if not len(left_out) or not len(rest := np.setdiff1d(modelled, left_out)):
            continue
        names = tuple(map(columns.name, left_out))
        stage = f"Fitting without {', '.join(names)}"
        # The plain columns get the very models that they would get as a table of their own.
        own = models.tuned_for(rest) if left_out is embedded else models
        without = own.judge(lambda _, rest=rest: rest, progress, stage)  # type: ignore[misc]
        added = Addition(names, on_all.lead(without) / nats_per("bits"), rest, own, without)
        yield added
        if left_out is embedded and not added.is_outdone_by(on_all):
            return
