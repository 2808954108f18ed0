"""Leaks through arithmetic: two or three columns whose sum, difference or ratio is the target.

A product or a ratio is a sum of logarithms, so one search serves twice. It ranks the subsets of
columns by how much of the target a linear fit explains, which their correlations tell at once.
The search sees one half of the rows, and the other half judges what it proposes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from infolens.analysis.checks.tables.cues import AuditedTable, share_of
from infolens.core.arrays import Booleans, Floats, Integers
from infolens.data.splits import Fold
from infolens.evaluation.engine import HeldOut, cross_validate
from infolens.selection.suspects import NEARLY_ALL

_FEWEST_ROWS = 60
_MOST_COLUMNS = 500
_COLUMNS_FOR_ALL_TRIPLES = 45
_PAIRS_EXTENDED = 40
_PROPOSALS = 2  # of each size, for sums and for products
_MOST_CLASSES = 30
_NEAR_ONE = 0.25
_LEAST_PART = 0.01  # of a formula's spread, below which a column is only along for the ride

# A sum or a ratio that leaves so little to know is a definition, and no law of nature. Fitted
# weights can do more by chance, and so must leave less.
_PLAIN_SHARE = 0.92
_WEIGHTED_SHARE = 0.98
# Columns that each tell next to nothing and together tell most are hiding the target between them.
_HIDDEN_SHARE = 0.6
_HIDDEN_FACTOR = 6


@dataclass(frozen=True, eq=False)
class Formula:
    """The `weights` times the columns at `positions` or, in a `product`, their logarithms."""

    positions: Integers
    weights: Floats
    product: bool

    @property
    def plain(self) -> bool:
        return len(self.weights) > 1 and bool((np.abs(self.weights) == 1).all())

    def text(self, names: list[str]) -> str:
        """Such as "a + b", "a / b" or "a − 2.5 × b"."""
        terms = []
        for at in np.argsort(self.weights < 0, kind="stable"):
            weight, name = self.weights[at], names[at]
            signs = "×/" if self.product else "+−"
            if abs(weight) != 1:
                name = (
                    f"{name}^{abs(weight):.3g}" if self.product else f"{abs(weight):.3g} × {name}"
                )
            terms.append(f"{signs[int(weight < 0)]} {name}")
        text = " ".join(terms)
        return text[2:] if self.weights.max() > 0 else f"{int(self.product)} {text}"


def find_formula(table: AuditedTable, without: Integers) -> tuple[Formula, HeldOut] | None:
    """The simplest formula that all but gives the target, of columns other than `without`."""
    columns, leading = table.data.columns, table.leading
    numeric = leading[~columns.categorical[leading] & ~np.isin(leading, without)][:_MOST_COLUMNS]
    if len(numeric) < 2 or len(table.data) < _FEWEST_ROWS:
        return None
    proposals = [f for product in (False, True) for f in _propose(table, numeric, product)]
    for formula in sorted(proposals, key=lambda f: (len(f.positions), not f.plain)):
        held_out = _judge(table, formula)
        if held_out is not None and _is_leak(table, formula, share_of(held_out)):
            return formula, held_out
    return None


def _is_leak(table: AuditedTable, formula: Formula, share: float) -> bool:
    if share < _HIDDEN_SHARE:
        return False
    values = table.data.columns.values(formula.positions)
    alone = max(share_of(table.judge_cue(column)) for column in values)
    if share > _HIDDEN_FACTOR * alone and table.target.discrete:
        return True
    if share < (_PLAIN_SHARE if formula.plain else _WEIGHTED_SHARE):
        return False
    if not table.target.discrete:
        return True
    # In a task that is merely easy, the other columns tell the classes apart as well.
    others = table.judge_columns(table.halves[0], without=formula.positions)
    return alone < _PLAIN_SHARE and share_of(others) < NEARLY_ALL * share


def _propose(table: AuditedTable, numeric: Integers, product: bool) -> Iterator[Formula]:
    """The best few pairs and triples, each with fitted weights and, where those allow, with ±1."""
    rows, discrete = table.halves[0].train, table.target.discrete
    x = _terms(table.data.columns.values(numeric).T[rows], product)
    whole = _mostly_complete(x)
    x, y = x[whole], table.target.values[rows[whole]]
    y = _class_contrasts(y) if discrete else _terms(y, product)
    scores, responses = _standard_scores(x), _standard_scores(y)
    for subset in _best_subsets(scores.T @ scores, scores.T @ responses):
        complete = np.isfinite(x[:, subset]).all(axis=1) & np.isfinite(y).all(axis=1)
        if complete.sum() < _FEWEST_ROWS / 4:
            continue
        terms = x[complete][:, subset]
        weights = _fitted_weights(terms, y[complete])
        needed = np.ptp(terms * weights, axis=0) > _LEAST_PART * np.ptp(terms @ weights)
        positions, weights = numeric[subset[needed]], weights[needed]
        if len(weights) == 1:  # This is a copy of the target, which its gaps had hidden.
            yield Formula(positions, np.ones(1), product)
        elif len(weights):
            yield Formula(positions, weights / weights[0] if discrete else weights, product)
            if np.abs(np.abs(weights) / np.abs(weights).mean() - 1).max() < _NEAR_ONE:
                yield Formula(positions, np.sign(weights), product)


def _mostly_complete(x: Floats) -> Booleans:
    """Rows with no gap in as many columns as can be afforded, since a filled gap spoils a sum."""
    gaps, rows = np.isnan(x), np.ones(len(x), bool)
    for column in np.argsort(gaps.sum(axis=0), kind="stable"):
        if (rows & ~gaps[:, column]).sum() < max(len(x) / 4, _FEWEST_ROWS / 2):
            break
        rows &= ~gaps[:, column]
    return rows


def _class_contrasts(codes: Integers) -> Floats:
    """Uncorrelated columns of which any numbering of the commonest classes is a weighted sum."""
    present, sizes = np.unique(codes, return_counts=True)
    members = codes[:, np.newaxis] == present[np.argsort(-sizes)[:_MOST_CLASSES]]
    contrasts, lengths, _ = np.linalg.svd(members - members.mean(axis=0), full_matrices=False)
    return np.asarray(contrasts[:, : max((lengths > 1e-6).sum(), 1)])


def _terms(values: Floats, product: bool) -> Floats:
    """The values or, for a product, the logarithms of their sizes, of which a zero has none."""
    return np.log(np.where(values == 0, np.nan, np.abs(values))) if product else values


def _standard_scores(matrix: Floats) -> Floats:
    """Centred columns of unit length, in which a missing value stands at the mean."""
    present = np.isfinite(matrix)
    scores = np.where(present, matrix, 0)
    scores /= np.abs(scores).max(axis=0, initial=np.finfo(float).tiny)
    scores = (scores - scores.sum(axis=0) / np.maximum(present.sum(axis=0), 1)) * present
    return np.asarray(scores / np.maximum(np.linalg.norm(scores, axis=0), 1e-12))


def _best_subsets(correlations: Floats, with_target: Floats) -> list[Integers]:
    """The pairs and the triples of columns whose linear fit explains most of the target."""

    def best(subsets: Integers, count: int) -> Integers:
        among = correlations[subsets[:, :, np.newaxis], subsets[:, np.newaxis]]
        among += 1e-12 * np.eye(subsets.shape[1])
        reach = with_target[subsets]
        # The eigenvalues of `fit` are the squared canonical correlations. Each is weighted by
        # itself, so that one exact relation outranks several loose ones.
        fit = np.linalg.solve(among, reach @ reach.mT)
        explained = np.einsum("sij,sji->s", fit, fit) / np.maximum(np.einsum("sii->s", fit), 1e-12)
        return np.asarray(subsets[np.argsort(-explained, kind="stable")[:count]])

    width = len(correlations)
    all_pairs = np.column_stack(np.triu_indices(width, 1))
    pairs = best(all_pairs, _PAIRS_EXTENDED)
    # Columns that hide the target between them tell nothing alone, but resemble each other.
    alike = all_pairs[np.argsort(-np.abs(correlations[tuple(all_pairs.T)]))[:_PAIRS_EXTENDED]]
    return [*pairs[:_PROPOSALS], *best(_triples(np.vstack([pairs, alike]), width), _PROPOSALS)]


def _triples(pairs: Integers, width: int) -> Integers:
    """All triples of the first columns, and each of the `pairs` with any third of `width`."""
    first = np.array([*combinations(range(min(width, _COLUMNS_FOR_ALL_TRIPLES)), 3)], np.int64)
    thirds = np.tile(np.arange(width), len(pairs))
    extended = np.sort(np.column_stack([np.repeat(pairs, width, axis=0), thirds]))
    triples = np.vstack([first.reshape(-1, 3), extended[np.diff(extended).all(axis=1)]])
    numbers = np.ravel_multi_index(tuple(triples.T), (width,) * 3)
    return triples[np.unique(numbers, return_index=True)[1]]


def _fitted_weights(x: Floats, y: Floats) -> Floats:
    """Least squares. Of several responses, the direction that explains the most of them."""
    spread = np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), np.inf)
    centred = (x - x.mean(axis=0)) / spread
    weights = np.linalg.lstsq(centred, y - y.mean(axis=0))[0]
    main = np.linalg.svd(centred @ weights, full_matrices=False).Vh[0]
    return np.asarray(weights @ (main * np.sign(main[0] or 1)) / spread)


def _judge(table: AuditedTable, formula: Formula) -> HeldOut | None:
    """What the formula tells on those rows of the second half that have all its columns."""
    values = table.data.columns.values(formula.positions).T
    with np.errstate(all="ignore"):
        result = _terms(values, formula.product) @ formula.weights
        if formula.product:
            result = np.exp(result) * np.sign(values).prod(axis=1)
    fold = table.halves[0]
    fold = Fold(*(rows[np.isfinite(result[rows])] for rows in fold))
    if min(map(len, fold)) < _FEWEST_ROWS / 4:
        return None
    target = table.target
    if target.discrete:
        return table.judge_cue(result, [fold])
    # A change of units may lie between the formula and the target.
    x, y = result[fold.train, np.newaxis], target.values[fold.train]
    slope = _fitted_weights(x, y)
    predictions = np.median(y - slope * x) + slope * result[fold.held_out, np.newaxis]
    return cross_validate(lambda _: predictions, [fold], target, table.data.groups)
