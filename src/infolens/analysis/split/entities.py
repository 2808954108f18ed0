"""Which columns name entities, such as patients, and which name other groups of rows.

No single sign tells a patient from a postcode, so a column must show two of these:

- Its name is that of an ID. The name of an individual, such as "patient", counts twice.
- Other columns are fixed within its levels. One may be a mere hierarchy, as a postcode's city is,
  so it takes two to count twice.
- The target is fixed within its levels.
- It forms a panel: its levels are of one size, or have one row for each period.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers

_FEWEST_LEVELS = 20
_FEWEST_INDIVIDUALS = 5
_LARGEST_LEVEL = 0.3  # of the rows
_LEAST_REPEATED = 0.2  # of the rows
MOST_COLUMNS = 100
_MOST_MEASURED_ROWS = 100_000
_PAIRS = 2000
_FEWEST_EXPECTED = 10  # pairs that chance would give, for their absence to mean anything
_EXCEPTIONS, _MANY_EXCEPTIONS = 0.05, 0.4

# fmt: off
_INDIVIDUALS = {
    "account", "animal", "child", "client", "customer", "donor", "employee", "household",
    "individual", "member", "participant", "patient", "person", "player", "respondent", "session",
    "speaker", "student", "subject", "user", "worker",
}
_RECURRING = {
    "agent", "airport", "branch", "brand", "carrier", "category", "city", "class", "county",
    "department", "dest", "destination", "district", "item", "job", "location", "make", "model",
    "neighborhood", "neighbourhood", "occupation", "origin", "outlet", "postal", "postcode",
    "product", "region", "route", "shop", "sku", "state", "station", "store", "subcategory", "town",
    "type", "zip", "zipcode", "zone",
}
_PERIODS = {
    "age", "date", "day", "hour", "minute", "month", "period", "quarter", "time", "week", "year",
}
# fmt: on
_IDS = {"id", "key", "no", "nr", "number", "uid", "uuid"}
_CODES = _IDS | {"code", "name"}


@dataclass(frozen=True, eq=False)
class Levels:
    """The column at a `position`, whose values repeat.

    Attributes
    ----------
    codes : ndarray of shape (n,)
        Each row's level. A row with a missing value is a level of its own.
    fixed : ndarray
        The positions of the other columns that are fixed within the levels.
    signs : int
        How many signs of an entity it shows.
    measured : bool
        Whether it is a measurement, whose values repeat along with those of the `fixed` columns.
    recurs : bool
        Whether it is an ordinary category by its name, as a neighbourhood is, and by its signs.
    """

    position: int
    codes: Integers
    fixed: Integers
    signs: int
    is_entity: bool
    measured: bool
    recurs: bool = False


def repeated_levels(columns: Columns, targets: Floats, seed: int) -> list[Levels]:
    """The columns that may group the rows, the likeliest first. `targets` is (targets, rows)."""
    if not len(usable := np.flatnonzero(~columns.constant)):
        return []
    # In a wide table, an ID is text, has a telling name, or comes early.
    named = np.array([name_signs(columns.name(at)) for at in usable.tolist()]) > 0
    likely = columns.categorical[usable] | named
    positions = np.sort(usable[np.argsort(~likely, kind="stable")[:MOST_COLUMNS]])
    table = columns.take(positions)
    found = [
        levels
        for at in np.flatnonzero(~table.featured).tolist()
        if (levels := _levels(table, positions, at, targets, np.random.default_rng(seed)))
    ]

    def likeliness(levels: Levels) -> tuple[int, bool, int, int]:
        at, count = levels.position, int(levels.codes.max())
        return name_signs(columns.name(at)), bool(columns.categorical[at]), levels.signs, count

    kept: list[Levels] = []
    for levels in sorted(found, key=likeliness, reverse=True):
        # A patient's income is as good as an ID, but it is no ID where there is a better one.
        is_number = likeliness(levels)[:2] == (0, False)
        if not (is_number and any(levels.position in other.fixed for other in kept)):
            kept.append(levels)
    return kept


def _levels(
    table: Columns, positions: Integers, at: int, targets: Floats, rng: np.random.Generator
) -> Levels | None:
    values, words = table.values([at])[0], _words(table.name(at))
    named, is_text = name_signs(table.name(at)), bool(table.categorical[at])
    measured = bool((values[:_PAIRS] % 1 > 0).any())
    if measured and len(values) > _MOST_MEASURED_ROWS:
        return None
    if (codes := _repeated_codes(values, named)) is None or (words & _PERIODS and not named):
        return None
    one, mate = _pairs_within(codes, rng)
    stranger = rng.integers(len(codes), size=len(one))
    own, mates, strangers = (
        np.vstack([table.take_rows(rows).values(), targets[:, rows]])
        for rows in (one, mate, stranger)
    )
    within, between = _differing(own, mates), _differing(own, strangers)
    exceptions = _MANY_EXCEPTIONS if measured else _EXCEPTIONS
    is_fixed = (between >= _FEWEST_EXPECTED) & (within <= exceptions * between)
    is_fixed[at] = False
    is_code = is_text or named > 0 or bool(words & _RECURRING and words <= _RECURRING | _CODES)
    if not is_code:  # What follows from a quantity, as an age group does, changes smoothly with it.
        in_order = np.unique(values[one], return_index=True)[1]
        is_fixed[is_fixed] = ~_are_smooth(own[is_fixed][:, in_order])
    fixed, target_fixed = positions[is_fixed[: len(table)]], bool(is_fixed[len(table) :].all())
    if measured:
        return Levels(int(positions[at]), codes, fixed, 0, False, True) if len(fixed) > 1 else None
    if not (is_code or len(fixed) or target_fixed):
        return None
    sizes = np.bincount(codes)
    has_period = ((within == len(one)) & (len(one) - between >= _FEWEST_EXPECTED)).any()
    is_panel = bool(has_period or sizes.var() < (sizes.mean() - 1) / 4)
    # Categories have a few large levels and many small ones, and often several parents.
    traits = min(len(fixed), 2 if np.median(sizes) > 1 and sizes.std() < sizes.mean() else 1)
    signs = named + traits + target_fixed + is_panel
    is_entity = signs >= 2 and not words & _RECURRING
    recurs = signs < 2 and bool(words & _RECURRING)
    return Levels(int(positions[at]), codes, fixed, signs, is_entity, False, recurs)


def _repeated_codes(values: Floats, named: int) -> Integers | None:
    """Each row's level, if many levels repeat and none holds a large part of the rows."""
    codes = pd.factorize(values)[0]
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    repeated = sizes[sizes > 1]
    if (
        len(repeated) < (_FEWEST_INDIVIDUALS if named > 1 else _FEWEST_LEVELS)
        or repeated.sum() < _LEAST_REPEATED * len(codes)
        or repeated.max() > _LARGEST_LEVEL * len(codes)
    ):
        return None
    return np.asarray(np.where(codes < 0, len(sizes) + np.cumsum(codes < 0) - 1, codes))


def _pairs_within(codes: Integers, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Some rows, and for each another row of its level."""
    order = rng.permutation(len(codes))
    chosen = np.empty(codes.max() + 1, np.int64)
    chosen[codes[order]] = order
    rows = order[chosen[codes[order]] != order][:_PAIRS]
    return rows, chosen[codes[rows]]


def _differing(first: Floats, second: Floats) -> Integers:
    """In how many pairs of rows each column differs."""
    return np.asarray(((first != second) & ~(np.isnan(first) & np.isnan(second))).sum(axis=1))


def _are_smooth(series: Floats) -> Booleans:
    """Whether each series' steps are less than half as large, in mean square, as if shuffled."""
    ranks = rankdata(np.nan_to_num(series, nan=-np.inf), axis=1)
    return np.asarray(np.square(np.diff(ranks)).mean(axis=1) < ranks.var(axis=1))


def _words(name: str) -> set[str]:
    """Those of "patientID", "Patient no" or "patientid" are patient and one that means an ID."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    stems = {word.removesuffix("id") for word in words} & (_INDIVIDUALS | _RECURRING) - words
    return words | stems | ({"id"} if stems else set())


def name_signs(name: str) -> int:
    """2 for the name of individuals, and 1 for that of any ID. "customer age" is neither."""
    words = _words(name)
    rest = {word for word in words - _CODES if not word.endswith("id")}
    if rest and rest <= _INDIVIDUALS:
        return 2
    return int(bool(words & (_IDS - {"no", "number"})))
