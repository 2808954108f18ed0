"""The representations of one column, ranked by the usable information that one model gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from infolens.analysis.tables.labelled import Labelled
from infolens.columns.embeddings import Standardisation
from infolens.core.arrays import Floats, Integers
from infolens.core.progress import Progress, tracked
from infolens.data.splits import Fold
from infolens.evaluation.engine import HeldOut, Learner, cross_validate
from infolens.evaluation.selection_bias import beats
from infolens.kinds.contents import Cell, kind_of_cells
from infolens.models.kernel_ridge import KernelRidge, kernel_of

_MOST_TRAINING_ROWS = 3200
_MOST_SHARED_ROWS = 4000


@dataclass(frozen=True, eq=False)
class Candidate:
    """One representation, or several side by side, with their `widths` by name."""

    widths: dict[str, int]
    summary: str
    held_out: HeldOut

    @property
    def name(self) -> str:
        return " + ".join(self.widths)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The `candidates` of a `column`, in order of their scores, all on the same folds.

    Among few examples a poor one can lead by chance. So a `favourite` representation, which is good
    on most data, is used unless another clearly beats it. `best_is_headline` says that the best
    candidate's model is the one that the analysis reports.
    """

    column: str
    candidates: Sequence[Candidate]
    favourite: str = ""
    best_is_headline: bool = False

    @cached_property
    def best(self) -> Candidate:
        """The one that models get."""
        first = self.candidates[0]
        usual = next((each for each in self.candidates if each.name == self.favourite), first)
        return first if first.held_out.lead(usual.held_out).low > 0 else usual

    @property
    def rivals(self) -> list[Candidate]:
        """Those that the `best` was chosen over. A favourite owes its place to no lucky score."""
        if self.best.name == self.favourite:
            return []
        return [each for each in self.candidates if each is not self.best]

    def ties(self, candidate: Candidate) -> list[str]:
        """The others whose paired lead over `candidate`, or lag, may be chance."""
        others = (other for other in self.candidates if other is not candidate)
        leads = {other.name: other.held_out.lead(candidate.held_out) for other in others}
        return [name for name, lead in leads.items() if lead.low <= 0 <= lead.high]


def rank_representations(
    data: Labelled, position: int, folds: Sequence[Fold], progress: Progress
) -> Ranking:
    """Each representation of the column at `position`, and then the best two together."""
    column, cells = data.columns.name(position), data.features.iloc[:, position]
    kind = kind_of_cells(cells)
    assert kind is not None
    summaries, vectors = kind.offered(), cells.dropna().iloc[0].vectors

    def candidate(*names: str) -> Candidate:
        learner, forward = head_on(data, position, names), data.time is not None
        held_out = cross_validate(learner, folds, data.target, data.groups, forward=forward)
        summary = summaries[names[0]] if len(names) == 1 else "the best two, side by side"
        return Candidate({name: len(vectors[name]) for name in names}, summary, held_out)

    found = _in_order([candidate(n) for n in tracked(summaries, f"Ranking {column}", progress)])
    if len(found) > 1 and found[1].held_out.information.low > 0:
        found = _in_order([*found, candidate(found[0].name, found[1].name)])
    return Ranking(column, found, kind.favourite)


def head_on(data: Labelled, position: int, names: Sequence[str]) -> Learner:
    """Kernel ridge regression on some representations of one column, which count equally."""
    cells = data.features.iloc[:, position].tolist()
    blocks = [_block(cells, name) for name in names]
    widths = [block.shape[1] for block in blocks]
    weights = np.repeat(1 / len(names) / np.array(widths), widths)
    inputs = np.hstack(blocks)
    # No label has a part in the scaling, so all folds share it, and a small set's whole kernel.
    scaled = Standardisation.fit(inputs, weights).transform(inputs)
    whole = kernel_of(scaled, scaled) if len(scaled) <= _MOST_SHARED_ROWS else None

    def kernel(rows: Integers, others: Integers) -> Floats:
        if whole is None:
            return kernel_of(scaled[rows], scaled[others])
        return np.asarray(whole[np.ix_(rows, others)])

    def learner(fold: Fold) -> Floats:
        known = data.target.take(train := _thinned(fold.train))
        groups = None if data.groups is None else data.groups[train]
        model = known.fit(
            KernelRidge(kernel(train, train), groups, known.weights, precomputed=True)
        )
        chunks = np.array_split(fold.held_out, 1 + len(fold.held_out) // _MOST_SHARED_ROWS)
        return np.concatenate([model.predict(kernel(rows, train)) for rows in chunks])

    return learner


def _in_order(candidates: list[Candidate]) -> list[Candidate]:
    def wins(candidate: Candidate) -> int:
        return sum(beats(candidate.held_out, other.held_out) for other in candidates)

    return sorted(candidates, key=wins, reverse=True)


def _thinned(rows: Integers) -> Integers:
    count = min(len(rows), _MOST_TRAINING_ROWS)
    return rows[np.arange(count) * len(rows) // count]


def _block(cells: Sequence[Cell | None], name: str) -> Floats:
    """A missing cell gets the mean of the others."""
    present = np.array([isinstance(cell, Cell) for cell in cells])
    vectors = np.array([cell.vectors[name] for cell in cells if isinstance(cell, Cell)])
    block = np.tile(vectors.mean(axis=0), (len(cells), 1))
    block[present] = vectors
    return block
