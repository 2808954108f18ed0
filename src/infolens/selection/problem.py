"""What every selection method is given."""

from dataclasses import dataclass, field, replace

import numpy as np

from infolens.columns.repeats import Repeats
from infolens.columns.typed import Columns, level_limit
from infolens.core.arrays import Array, Floats, Integers
from infolens.core.notes import Note, counted
from infolens.core.progress import Progress, silent
from infolens.core.threads import unlocked_cached_property
from infolens.data.sampling import sample_keeping_rare
from infolens.data.weights import weighted_sample
from infolens.information.measures.clustering import design_effects
from infolens.information.measures.targets import target_codes
from infolens.selection.copies import find_original
from infolens.selection.counting.counter import Counter, Evidence
from infolens.selection.counting.stores import store_columns
from infolens.targets.base import Target


@dataclass(frozen=True, eq=False)
class SelectionProblem:
    """A table, its target and the user's options. Methods add what they must tell to `notes`."""

    columns: Columns
    target: Target
    bins: int | None = None
    random_state: int = 0
    n_jobs: int | None = None
    progress: Progress = silent
    notes: list[Note] = field(default_factory=list)
    groups: Integers | None = None
    time: Floats | None = None

    @property
    def for_counting(self) -> "SelectionProblem":
        """The same with a target of one column, on rows that all count alike.

        Weighted rows are drawn with chances in proportion to their weights, and none twice, so
        tests of independence still hold.
        """
        # A problem that cached itself would hold its table until the garbage collector ran.
        plain = self.target.weights is None and len(self.target.names) == 1
        return self if plain else self._with_plain_target

    @unlocked_cached_property
    def _with_plain_target(self) -> "SelectionProblem":
        problem, weights = self, self.target.weights
        if weights is not None:
            rows = weighted_sample(self.target, self.random_state)
            message = f"used {len(rows):,} of the {len(weights):,} rows, drawn by their weights"
            self.notes.append(Note("weighted-sample", "methods that count", message))
            problem = self.on_rows(rows)
        target = problem.target.weighted(None).as_column().without_empty_classes()
        return replace(problem, target=target)

    @unlocked_cached_property
    def counter(self) -> Counter:
        """The table and the target as codes, ready to be counted."""
        target = target_codes(self.target, self.bins)
        store, notes = store_columns(self.columns, self.bins, int(target.max()) + 1)
        self.notes.extend(notes)
        if self.groups is None:
            return Counter(store, target, self.n_jobs)
        effects = design_effects(self.columns, self.target, self.groups)
        return Counter(store, target, self.n_jobs, effects)

    @unlocked_cached_property
    def corrected(self) -> bool:
        """Whether criteria subtract the information that chance gives.

        Classes and columns of few levels get the criteria as published. With bins, or columns of
        many levels, those would favour whichever column is cut the finest.
        """
        usable = self.columns.usable
        few = self.counter.store.levels[usable] <= max(level_limit(self.columns.rows), 10)
        plain = self.target.discrete and (self.columns.discrete[usable] & few).all()
        return not plain

    @unlocked_cached_property
    def relevance(self) -> Floats:
        """I(X;Y) of every column in nats, and 0 for those that are set aside."""
        relevance, usable = np.zeros(len(self.columns)), np.flatnonzero(self.columns.usable)
        relevance[usable] = self.counter.information(usable, corrected=self.corrected)
        return relevance

    @unlocked_cached_property
    def evidence(self) -> Evidence:
        """The test of every column alone. Those that are set aside show nothing."""
        measured, usable = np.zeros((3, len(self.columns))), np.flatnonzero(self.columns.usable)
        found = self.counter.evidence(usable)
        measured[:, usable] = found.statistic, found.mean, found.spread
        return Evidence(*measured)

    def codes(self, position: int) -> Array:
        return self.counter.store.column(position)

    def original(self, position: int) -> int:
        """The first column with the same information as the one at `position`."""
        if position not in self._originals:
            self._originals[position] = find_original(self.columns, position, self.relevance)
        return self._originals[position]

    @unlocked_cached_property
    def _originals(self) -> dict[int, int]:
        return {}

    def conditional(self, positions: Integers, given: int) -> Floats:
        """I(X; Y | given) of the columns at `positions`."""
        codes = self.codes(given)
        return self.counter.information(positions, given=codes, corrected=self.corrected)

    def redundancy(self, positions: Integers, other: int) -> Floats:
        """I(X; other) of the columns at `positions`."""
        codes = self.codes(other)
        return self.counter.information(positions, about=codes, corrected=self.corrected)

    def without_repeats(self, repeats: Repeats | None) -> "SelectionProblem":
        """The same with each copied row once, and a note if there were any."""
        if repeats is None:
            return self
        self.notes.append(repeats.note)
        return self.on_rows(repeats.kept)

    @property
    def repeat_notes(self) -> list[Note]:
        return [note for note in self.notes if note.kind == "repeated-rows"]

    def sampled(self, count: int, purpose: str) -> "SelectionProblem":
        """The same on at most `count` rows, with a note on the `purpose` if any are left out."""
        if self.columns.rows <= count:
            return self
        rows = sample_keeping_rare(self.target, count, self.random_state)
        message = f"used a sample of {count:,} of the {counted(self.columns.rows, 'row')}"
        self.notes.append(Note("sampled", purpose, message))
        return self.on_rows(rows)

    def on_rows(self, rows: Integers) -> "SelectionProblem":
        """The same on the given rows."""
        target = self.target.take(rows).without_empty_classes()
        groups = None if self.groups is None else self.groups[rows]
        time = None if self.time is None else self.time[rows]
        columns = self.columns.take_rows(rows)
        return replace(self, columns=columns, target=target, groups=groups, time=time)
