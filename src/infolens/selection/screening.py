"""Which columns tell more about the target than random probes do, alone or beside another."""

from dataclasses import replace

import numpy as np

from infolens.columns.binning import default_bins
from infolens.core.arrays import Integers
from infolens.core.notes import Note, counted
from infolens.core.progress import tracked
from infolens.selection.problem import SelectionProblem

FALSE_ALARM = 0.01
"""The chance of selecting anything from a table of pure noise."""

_SEARCH_VALUES = 2 * 10**9  # values read in the search for pairs
_TEST_VALUES = 200  # what a test costs besides its rows, in values read
_PARTNER_VALUES = 4 * 10**5  # the least that trying a partner costs, likewise
_FEWEST_ROWS = 5000
_FEWEST_PARTNERS = 10
_WORTHWHILE_SHARE = 0.005  # With fewer partners, a full search would miss 99 hidden pairs in 100.
_QUICK_VALUES = 10**8
_BEYOND_DOUBT = 1e-6
_FEW_BINS, _FINE_BINS = 5, 8


def screen(problem: SelectionProblem, candidates: Integers, *, all_pairs: bool = True) -> Integers:
    """The `candidates` that beat the probes alone, or given one other column.

    A probe is the column shuffled, within the levels of the other. Three kinds of test share the
    false alarms equally, each by Bonferroni's rule: a column alone, given a relevant column, and
    given any other. The last is the costliest, and is made only with `all_pairs`.
    """
    share = FALSE_ALARM / 3 / len(candidates)
    ranked = candidates[np.argsort(-problem.evidence.strength[candidates], kind="stable")]
    found = problem.evidence.p_values[ranked] < share
    tried = np.zeros_like(found)

    def follow_relevant() -> None:
        while not found.all() and (waiting := found & ~tried).any():
            if tried.sum() >= _affordable(problem.columns.rows, int((~found).sum())):
                return
            partner = waiting.argmax()
            tried[partner] = True
            level = share / found.sum()
            found[~found] = problem.counter.passes(ranked[~found], ranked[partner], level)

    follow_relevant()
    if all_pairs:
        found[~found] = np.isin(ranked[~found], hidden_pairs(problem, ranked[~found], share))
        follow_relevant()
    if not found.all() and (found & ~tried).any():
        message = f"the other columns were tried beside the {tried.sum():,} strongest only"
        problem.notes.append(Note("pair-search", "pair search", message))
    return np.sort(ranked[found])


def screen_with_tails(problem: SelectionProblem, candidates: Integers) -> Integers:
    """The same, and a second look at the continuous columns that fail, in finer bins.

    The few bins of a short table dilute an effect that is confined to one tail.
    """
    found = screen(problem, candidates)
    missed = np.setdiff1d(candidates[~problem.columns.discrete[candidates]], found)
    if problem.bins or default_bins(problem.columns.rows) > _FEW_BINS or not len(missed):
        return found
    counter = replace(problem, bins=_FINE_BINS, notes=[]).counter
    level = FALSE_ALARM / 3 / len(candidates)
    passed = counter.evidence(missed).p_values < level
    partners = found[np.argsort(-problem.evidence.strength[found])][:_FEWEST_PARTNERS]
    for partner in partners.tolist():
        passed |= counter.passes(missed, partner, level / len(partners))
    return np.union1d(found, missed[passed])


def opening_pair(problem: SelectionProblem, candidates: Integers) -> list[int]:
    """Two columns that matter beyond doubt together, if none does alone and looking is cheap."""
    count = len(candidates)
    if count < 2 or count**2 * (problem.columns.rows + _TEST_VALUES) > _QUICK_VALUES:
        return []
    counter, level = problem.counter, _BEYOND_DOUBT / count**2
    if counter.evidence(candidates).p_values.min() < FALSE_ALARM / count:
        return []
    pairs = [
        (problem.conditional(np.array([other]), partner)[0], int(partner), int(other))
        for index, partner in enumerate(candidates)
        for other in candidates[:index][counter.passes(candidates[:index], partner, level)]
    ]
    return sorted(max(pairs)[1:]) if pairs else []


def hidden_pairs(
    problem: SelectionProblem, ranked: Integers, share: float
) -> list[tuple[int, int]]:
    """The pairs significant at `share` a column. If need be, only those with an early column."""
    count = len(ranked)
    if count < 2:
        return []
    rows = max(2 * _SEARCH_VALUES // count**2, _FEWEST_ROWS)
    # Copying out a sample pays only where it saves most of the rows.
    if problem.columns.rows > 2 * rows:
        problem = problem.sampled(rows, "pair search")
    partners = min(_affordable(problem.columns.rows, count // 2), count - 1)
    if partners < _WORTHWHILE_SHARE * count:
        partners = min(partners, _FEWEST_PARTNERS)
    if partners < count - 1:
        message = (
            f"{counted(count, 'column')} show nothing alone, too many to try all their pairs. "
            f"Only pairs with one of the {partners:,} most promising were tried"
        )
        problem.notes.append(Note("pair-search", "pair search", message))
    level, found = share / partners, []
    for index in tracked(range(partners), "Trying pairs of columns", problem.progress):
        others = ranked[index + 1 :]
        passed = problem.counter.passes(others, ranked[index], level)
        found += [(int(ranked[index]), int(other)) for other in others[passed]]
    return found


def _affordable(rows: int, columns: int) -> int:
    """How many partners `columns` can be tried beside."""
    cost = max(columns * (rows + _TEST_VALUES), _PARTNER_VALUES)
    return max(_SEARCH_VALUES // cost, _FEWEST_PARTNERS)
