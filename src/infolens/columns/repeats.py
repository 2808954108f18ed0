"""Rows that repeat other rows more often than chance would have it.

Estimators take rows for independent draws. A copy is its original's nearest neighbour and shares
its label, so copies pass for information. But equal rows are natural among a few discrete columns,
and there their counts are the data. The two cases differ in their *near misses*, which are rows
that are equal but for a part of the columns: where chance makes equal rows, it makes those too.

A *pattern* is one distinct row of values.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.columns.fingerprints import row_fingerprints
from infolens.columns.typed import ID_NAME, Columns, level_limit, read_columns
from infolens.core.arrays import Array, Booleans, Floats, Integers
from infolens.core.notes import Note
from infolens.kinds.tabular.dates import Date
from infolens.targets.base import Target

_PARTS = 4
_FEWEST_REPEATED = 3  # patterns
_MARGIN = 10  # times as many repeated patterns as chance is expected to give
_SLIGHT_SHARE = 0.02
_SLIM_CHANCE = 0.1
_FEWEST_UNLIKELY, _LEAST_UNLIKELY = 30, 0.1  # patterns, and their share of all
_LEAST_RESAMPLED = 0.3  # A bootstrap repeats 42% of the rows that it draws.
_MOST_DIFFERING = 0.3  # times as often as the labels of unrelated rows
_FEW_COLUMNS = 5  # with the target
_HEAP = 20  # times the usual number of copies, as in the empty row of a table of word counts
_MOST_STAMPED = 100
_SALT = 2**40


@dataclass(frozen=True, eq=False)
class Repeats:
    """The rows that count, `kept`, in ascending order. Row i is a copy of kept[originals[i]].

    So `originals` are also the groups that keep copies in one fold.
    """

    kept: Integers
    originals: Integers

    @property
    def note(self) -> Note:
        rows, copies = len(self.originals), len(self.originals) - len(self.kept)
        verb = "is a copy of another. It" if copies == 1 else "are copies of others. They"
        message = (
            f"{copies:,} of the {rows:,} rows {verb} would pass for information, so each row "
            "counts once"
        )
        return Note("repeated-rows", "repeated rows", message)


@dataclass(frozen=True, eq=False)
class _Part:
    """A run of a table's columns, and each row's fingerprint in them."""

    table: Columns
    positions: Integers
    fingerprints: Array


def repeated_rows(columns: Columns, target: Target) -> Repeats | None:
    """The rows that repeat another's values and its target, if chance does not explain them.

    Copies may differ in an ID or a date, as when the same records were exported twice.
    """
    if columns.embedded.any() and not columns.usable.any():
        return None  # Equal labels do not make copies of unlike photographs.
    labels = read_columns(target.values, types="discrete" if target.discrete else None, what="y")
    found = [find_repeats([columns, labels])]
    if (stamps := _stamps(columns)).any() and (columns.usable & ~stamps).any():
        found.append(
            find_repeats([replace(columns, identifier=columns.identifier | stamps), labels])
        )
    return min(filter(None, found), key=lambda repeats: len(repeats.kept), default=None)


def _stamps(columns: Columns) -> Booleans:
    """Which of the first columns are dates, IDs by name, or integers that hardly repeat."""
    stamps = np.zeros(len(columns), bool)
    if columns.is_sparse:
        return stamps
    glance = columns.take_rows(np.arange(min(columns.rows, 100)))
    for at in np.flatnonzero(columns.usable[:_MOST_STAMPED]).tolist():
        if isinstance(columns.kind(at), Date) or ID_NAME.search(columns.name(at)):
            stamps[at] = True
        elif not columns.discrete[at] and not (glance.values([at]) % 1).any():
            stamps[at] = len(pd.unique(columns.values([at])[0])) > 0.95 * columns.rows
    return stamps


def find_repeats(tables: Sequence[Columns]) -> Repeats | None:
    """The same for tables that stand side by side. Identifiers are ignored."""
    if not any(table.usable.any() for table in tables) or _soon_told_apart(tables[0]):
        return None
    parts = list(_parts(tables))
    whole = np.sum([part.fingerprints for part in parts], axis=0)
    patterns = pd.factorize(whole)[0]
    counts = np.bincount(patterns)
    repeated = counts > 1
    # So few patterns are like the levels of one discrete column.
    if repeated.sum() < _FEWEST_REPEATED or len(counts) <= level_limit(len(patterns)):
        return None

    firsts = np.unique(patterns, return_index=True)[1]
    by_part = {part: _chance_of_repeat(whole[firsts], part, firsts) for part in parts}
    chances = np.max(list(by_part.values()), axis=0)
    natural = (chances > 0.5) | (counts > _HEAP * np.median(counts[repeated]))
    copies, expected = counts[repeated & ~natural], chances.sum()
    needed, is_narrow = _MARGIN * expected, _width(tables) <= _FEW_COLUMNS
    if is_narrow:
        needed = max(needed, 2 * len(counts) * _least_chance(tables, firsts, copies))
    # Where chance makes some equal rows, its estimate is too rough to blame a few more on copying.
    slight = expected > 0 and (copies - 1).sum() < _SLIGHT_SHARE * len(patterns)
    in_excess = len(copies) >= _FEWEST_REPEATED + needed and not slight
    inputs = {part: each for part, each in by_part.items() if part.table is not tables[-1]}
    if in_excess or (not is_narrow and _is_resampled(repeated, inputs, whole, firsts)):
        # Patterns that recur naturally shrink only as much as the others do.
        share = (~natural).sum() / counts[~natural].sum()
        return _thinned(patterns, np.where(natural, np.maximum(np.rint(share * counts), 1), 1))
    return _without_common_factor(tables, patterns)


def _is_resampled(
    repeated: Booleans, chances: Mapping[_Part, Floats], whole: Array, firsts: Integers
) -> bool:
    """Whether many of the patterns that are unlikely to recur do so, as after a bootstrap.

    Among coarse columns, the common patterns make so many equal rows that they hide the excess.
    Customers of one shop share unlikely inputs too, but their labels differ as strangers' do.
    The `chances` are those by each part of the inputs.
    """
    if not chances:
        return False
    unlikely = np.max(list(chances.values()), axis=0) < _SLIM_CHANCE
    if unlikely.sum() < max(_FEWEST_UNLIKELY, _LEAST_UNLIKELY * len(repeated)):
        return False
    inputs = np.sum([part.fingerprints[firsts] for part in chances], axis=0)
    agreeing, differing = repeated[unlikely].mean(), (_company(inputs)[unlikely] > 0).mean() / 2
    among_strangers = 1 - _company(whole[firsts] - inputs).mean() / len(firsts)
    is_shared = differing < _MOST_DIFFERING * among_strangers * (agreeing + differing)
    return bool(agreeing >= _LEAST_RESAMPLED and is_shared)


def _without_common_factor(tables: Sequence[Columns], patterns: Integers) -> Repeats | None:
    """Where patterns occur 5, 10 or 15 times and never 6, the whole table was repeated."""
    counts = np.bincount(patterns)
    factor = np.gcd.reduce(counts)
    designed = counts.min() == counts.max()
    few_discrete = _width(tables) <= _FEW_COLUMNS and all(t.discrete.all() for t in tables)
    return None if factor == 1 or designed or few_discrete else _thinned(patterns, counts // factor)


def _width(tables: Sequence[Columns]) -> int:
    return sum(int(table.usable.sum()) for table in tables)


def _soon_told_apart(table: Columns) -> bool:
    """Whether the first few columns leave next to no equal rows, which spares reading the rest."""
    if sparse.issparse(table.matrix):
        return False
    positions, rows = np.flatnonzero(table.usable), np.arange(table.rows)
    fingerprints, start = np.zeros(table.rows, np.uint64), 0
    while start < len(positions) // 2:
        part = positions[start : 2 * start + 1]
        values = table.matrix[np.ix_(rows, part)]
        fingerprints += row_fingerprints(values, np.arange(len(part)), start)
        tied = _company(fingerprints) > 0
        rows, fingerprints, start = rows[tied], fingerprints[tied], start + len(part)
        if len(rows) < 2 * _FEWEST_REPEATED:
            return True
    return False


def _parts(tables: Sequence[Columns]) -> Iterator[_Part]:
    for index, table in enumerate(tables):
        for positions in np.array_split(np.flatnonzero(table.usable), _PARTS):
            if len(positions):
                yield _Part(
                    table, positions, row_fingerprints(table.matrix, positions, index * _SALT)
                )


def _company(fingerprints: Array) -> Integers:
    """How many others have each one's fingerprint."""
    codes = pd.factorize(fingerprints)[0]
    return np.asarray(np.bincount(codes)[codes] - 1)


def _chance_of_repeat(whole: Array, part: _Part, firsts: Integers) -> Floats:
    """Each pattern's near misses in one `part`, times the odds that the part would match too."""
    own, measured = part.fingerprints[firsts], part.positions[~part.table.discrete[part.positions]]
    # A value that occurred once can occur again, unless it is finely measured.
    columns = part.table.values(measured[:_FEW_COLUMNS])
    matches = _company(own) + np.prod([_share_of_grid(np.unique(column)) for column in columns])
    odds = matches / np.maximum(len(whole) - matches, 1)
    return np.asarray(np.minimum(_company(whole - own) * odds, 1))


def _least_chance(tables: Sequence[Columns], firsts: Integers, copies: Integers) -> float:
    """The chance of a repeat in a table so narrow that it need have no near misses.

    One column may settle all the others there. Its equal values are then copies only if it is
    measured finely, and if they are about equally frequent, which those of a price list are not.
    """
    parts = (table.values(np.flatnonzero(table.usable & ~table.discrete)) for table in tables)
    measured = np.vstack([part[:, firsts] for part in parts])
    distinct = [np.unique(column) for column in measured]
    levels = [len(values) for values in distinct]
    if _width(tables) > 2 and len(levels) >= 2 and max(levels) < len(firsts):
        # The patterns fill so many cells of a grid, which correlation narrows.
        volume = np.sqrt(abs(np.linalg.det(pd.DataFrame(measured.T).rank().corr().fillna(0))))
        return float(len(firsts) / max(volume * np.prod(levels, dtype=float), len(firsts)))
    if len(copies) == 0 or copies.var() > 2 * copies.mean():
        return 1.0
    return min(map(_share_of_grid, distinct), default=1.0)


def _share_of_grid(ordered: Floats) -> float:
    """About what share of the values that a column could take are among its distinct ones."""
    gaps = np.diff(ordered[~np.isnan(ordered)])
    if len(gaps) < 2:
        return 1.0
    # Steps that change smoothly are a full grid on another scale, as in the logarithm of an age.
    if np.median(np.abs(np.diff(np.log(gaps)))) < 0.4:
        return 1.0
    return float(gaps.min() / np.median(gaps))


def _thinned(patterns: Integers, quotas: Array) -> Repeats:
    """Keep the first `quotas` rows of each pattern, and deal its other rows out among them."""
    counts, quotas = np.bincount(patterns), quotas.astype(np.int64)
    by_pattern = np.argsort(patterns, kind="stable")
    starts = np.repeat(np.cumsum(counts) - counts, counts)
    turns = (np.arange(len(patterns)) - starts) % np.repeat(quotas, counts)
    sources = np.empty_like(by_pattern)
    sources[by_pattern] = by_pattern[starts + turns]
    return Repeats(*np.unique(sources, return_inverse=True))
