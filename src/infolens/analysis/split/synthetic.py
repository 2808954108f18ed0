"""Rows that were interpolated between two others of their class, as SMOTE makes them.

Such a row lies on the segment between two of its neighbours, to within the rounding of each column.
Real rows do so by chance only on coarse grids, or where the columns all follow from one or two
quantities, and then they do so in every class. Oversampling leaves the largest class alone.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.neighbors import NearestNeighbors

from infolens.columns.typed import Columns
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.targets.base import Target

_FEWEST_COLUMNS, _MOST_COLUMNS = 3, 12
_MOST_CLASSES = 100
_NEIGHBOURS, _FAR_NEIGHBOURS = 16, 200  # among which a segment's near and far ends are sought
_PROBED_ROWS = 100
_CHUNK_ROWS = 500
_LEAST_SHARE, _FEWEST_ROWS = 0.05, 5
_CLEAR_ODDS, _FAIR_ODDS = np.log(1e5), np.log(1e2)
_MOST_LOOSE_ENDS = 1500
_SLACK = 10  # times the rounding, for a point that is known only as the meeting of two lines
_SIMPLE_FRACTIONS = np.unique([a / b for b in range(1, 13) for a in range(b + 1)])


class _Points(NamedTuple):
    """Standardised `values` of shape (rows, columns), and each column's rounding `error`."""

    values: Floats
    error: Floats


def interpolated_rows(columns: Columns, target: Target, seed: int) -> Booleans:
    """Which rows were made by interpolation."""
    made, rng = np.zeros(columns.rows, bool), np.random.default_rng(seed)
    if not 2 <= len(target.class_sizes()) <= _MOST_CLASSES or not (points := _points(columns)):
        return made
    complete = np.flatnonzero(np.isfinite(points.values).all(axis=1))
    classes = [complete[target.values[complete] == code] for code in range(target.outputs)]
    classes = [rows for rows in classes if len(rows) > _NEIGHBOURS]
    shares = [_share_between(points._replace(values=points.values[rows]), rng) for rows in classes]
    for rows, share in zip(classes, shares, strict=True):
        if share >= max(_LEAST_SHARE, _FEWEST_ROWS / len(rows), 10 * min(shares)):
            made[rows] = _all_between(points._replace(values=points.values[rows]))
    return made


def _points(columns: Columns) -> _Points | None:
    """The most finely measured of the first numeric columns."""
    numeric = np.flatnonzero(columns.usable & ~columns.discrete & ~columns.featured)
    numeric, some_rows = (
        numeric[: 4 * _MOST_COLUMNS],
        np.arange(0, columns.rows, columns.rows // 1000 + 1),
    )
    glance = columns.take_rows(some_rows).values(numeric)
    whole = (np.isnan(glance).mean(axis=1) < 0.01) & (
        np.fmax.reduce(glance, 1) > np.fmin.reduce(glance, 1)
    )
    if whole.sum() < _FEWEST_COLUMNS:
        return None
    numeric, glance = numeric[whole], glance[whole]
    units = np.array([_rounding(column) for column in glance])
    spread = np.nanmean(np.abs(glance - np.nanmean(glance, axis=1, keepdims=True)), axis=1)
    finest = np.argsort(units / spread)[:_MOST_COLUMNS]
    centred = columns.values(numeric[finest]).T - np.nanmean(glance[finest], axis=1)
    return _Points(centred / spread[finest], (units / spread)[finest])


def _rounding(values: Floats) -> float:
    """The unit of a column's last digit, down to what single precision keeps."""
    unit, finest = 1.0, 1e-6 * float(np.nanmax(np.abs(values)))
    while unit > finest and (np.abs(values / unit - np.rint(values / unit)) > 1e-3).any():
        unit /= 10
    return max(unit, finest)


def _share_between(points: _Points, rng: np.random.Generator) -> float:
    """About what share of the rows lie between two others, beyond any doubt."""
    probed = rng.permutation(len(points.values))[:_PROBED_ROWS]
    search = NearestNeighbors(algorithm="brute").fit(points.values)
    neighbours = search.kneighbors(points.values[probed], min(4 * _NEIGHBOURS, len(points.values)))[
        1
    ]
    return float((_ends(points, probed, neighbours, beyond_doubt=True)[:, 0] >= 0).mean())


def _all_between(points: _Points) -> Booleans:
    """Made rows hide the ends of a segment from one another, so they are removed in rounds."""
    distinct, of_row = np.unique(points.values, axis=0, return_inverse=True)
    points, made = points._replace(values=distinct), np.zeros(len(distinct), bool)
    while len(left := np.flatnonzero(~made)) > 2:
        reach = _FAR_NEIGHBOURS if made.any() else 2 * _NEIGHBOURS
        made[left] = _ends_among(points, left, left, reach)[:, 0] >= 0
        if made[left].mean() < 0.01:
            break
    left = np.flatnonzero(~made)
    segments = _ends_among(points, np.flatnonzero(made), left, _FAR_NEIGHBOURS)
    if len(absent := _absent_ends(points, segments[segments[:, 0] >= 0])):
        whole = _Points(np.vstack([distinct, absent]), _SLACK * points.error)
        among = np.append(left, len(distinct) + np.arange(len(absent)))
        made[left] = _ends_among(whole, left, among, _FAR_NEIGHBOURS).max(axis=1) >= len(distinct)
    return np.asarray(made[of_row.ravel()])


def _absent_ends(points: _Points, segments: Integers) -> Floats:
    """The real rows that a later split took away. The segments that led to one still point at it.

    Without them, the outermost made row of each such segment would pass for real.
    """
    both_ways = np.unique(np.vstack([segments, segments[:, ::-1]]), axis=0)
    loose = both_ways[np.bincount(both_ways[:, 0])[both_ways[:, 0]] == 1][:_MOST_LOOSE_ENDS]
    if len(loose) < 2:
        return points.values[:0]
    end, start = points.values[loose.T] / points.error
    lengths = np.linalg.norm(end - start, axis=1, keepdims=True)
    onward = (end - start) / lengths
    # Line i comes nearest to line j so far `beyond[i, j]` its end.
    cosines, behind = onward @ onward.T, (onward * end).sum(axis=1, keepdims=True) - onward @ end.T
    beyond = -(behind + cosines * behind.T) / np.maximum(1 - cosines**2, 1e-9)
    squared = squareform(pdist(end, "sqeuclidean")) + beyond * behind + (beyond * behind).T
    doubt = 1 + beyond / lengths + (beyond / lengths).T
    meet = (np.minimum(beyond, beyond.T) > _SLACK * doubt) & (squared < end.shape[1] * doubt**2)
    first, second = np.nonzero(np.triu(meet & (doubt < _SLACK / 2)))
    one = np.unique(first, return_index=True)[1]
    first, second = first[one], second[one]
    return np.asarray((end[first] + beyond[first, second, None] * onward[first]) * points.error)


def _ends_among(points: _Points, rows: Integers, among: Integers, reach: int) -> Integers:
    search = NearestNeighbors(n_neighbors=min(reach, len(among))).fit(points.values[among])
    found = [
        _ends(points, some, among[search.kneighbors(points.values[some])[1]], beyond_doubt=False)
        for some in np.array_split(rows, len(rows) // _CHUNK_ROWS + 1)
        if len(some)
    ]
    return np.vstack([np.empty((0, 2), np.int64), *found])


def _ends(points: _Points, rows: Integers, neighbours: Integers, *, beyond_doubt: bool) -> Integers:
    """The two `neighbours` between which each of the `rows` lies against the odds, or else −1."""
    offsets = (points.values[neighbours] - points.values[rows, np.newaxis]) / points.error
    lengths = np.linalg.norm(offsets, axis=-1, keepdims=True)
    directions = offsets / np.maximum(lengths, 1e-9)
    # Only the neighbour in the most opposite direction can be a neighbour's other end.
    opposite = (directions[:, :_NEIGHBOURS] @ directions.transpose(0, 2, 1)).argmin(axis=-1)
    near = offsets[:, :_NEIGHBOURS]
    step = np.take_along_axis(offsets, opposite[..., np.newaxis], axis=1) - near
    squared = np.maximum(np.square(step).sum(axis=-1), 1e-9)
    along = -(near * step).sum(axis=-1) / squared
    on_segment = np.abs(near + along[..., np.newaxis] * step).max(axis=-1) <= 1.5
    on_segment &= np.minimum(along, 1 - along) * np.sqrt(squared) > 1.5
    # One column fixes the place along the segment. Each other one had so many values to miss it by.
    odds = np.log(np.maximum(np.abs(step) / 3, 1))
    odds = odds.sum(axis=-1) - odds.max(axis=-1)
    if beyond_doubt:  # The points of a grid lie at halves and thirds, whatever its scale.
        off_grid = np.abs(along[..., np.newaxis] - _SIMPLE_FRACTIONS).min(axis=-1)
        on_segment &= off_grid * np.sqrt(squared) > 1.5
    on_segment &= odds > (_CLEAR_ODDS if beyond_doubt else _FAIR_ODDS)
    each, best = np.arange(len(rows)), on_segment.argmax(axis=1)
    ends = np.column_stack([neighbours[each, best], neighbours[each, opposite[each, best]]])
    return np.asarray(np.where(on_segment.any(axis=1, keepdims=True), ends, -1))
