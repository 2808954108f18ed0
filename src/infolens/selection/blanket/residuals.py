"""A test of conditional independence for continuous and mixed columns.

Cutting the given columns into bins would leave some of their influence in, and fake a dependence.
Instead, functions of X and of Y are regressed on the given columns Z, and the test asks whether
the products of the residuals have mean 0 (Shah and Peters 2020, the generalised covariance
measure). It stays valid if either of the two regressions is good.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import special
from scipy.stats import rankdata

from infolens.columns.binning import joint_codes, level_codes
from infolens.core.arrays import Floats, Integers
from infolens.selection.counting.counter import normal_deviate

_TESTED_DEGREE, _GIVEN_DEGREE = 3, 6
_TESTED_LEVELS, _GIVEN_LEVELS = 12, 64
_LEADS = 4
_PRODUCTS = 60
_RARE_ROWS = 200
_ROWS_A_TERM = 8
_NEGLIGIBLE = 1e-9


class Expansion:
    """One column as functions of shape (rows, terms): indicators, or polynomials of its ranks."""

    def __init__(self, values: Floats, discrete: bool) -> None:
        self.values, self.discrete = values, discrete
        if discrete:
            self.terms = _indicators(values, _TESTED_LEVELS)
            self.lead = self.terms[:, :_LEADS]
        else:
            self.terms = _curves(values, _TESTED_DEGREE)
            self.lead = self.terms[:, :1]

    @cached_property
    def is_smooth(self) -> bool:
        """Whether it is continuous, with no value in a tenth of the rows."""
        return (
            not self.discrete
            and np.bincount(level_codes(self.values)).max() < len(self.values) / 10
        )

    @cached_property
    def rich_terms(self) -> Floats:
        """More functions, the most useful first, for when this column is given."""
        if self.discrete:
            return _indicators(self.values, _GIVEN_LEVELS)
        scaled = self.values / (np.fmax.reduce(np.abs(self.values), initial=0) or 1)
        present = ~np.isnan(scaled)
        linear = np.where(present, scaled - scaled[present].sum() / max(present.sum(), 1), 0)
        return np.column_stack([linear, _curves(self.values, _GIVEN_DEGREE)])


class ResidualTest:
    """Tests any column against `target`, given some others."""

    def __init__(self, target: Expansion, given: Sequence[Expansion]) -> None:
        self._rows, self._discrete = len(target.values), target.discrete
        self._basis = _regressors(target, given)
        self._target, self._leads = self._residuals(target.terms), self._residuals(target.lead)
        leads = np.hstack([np.empty((self._rows, 0)), *(column.lead for column in given)])
        self._classes = _uneven_classes(target)
        self._modifiers = (leads - leads.mean(axis=0))[:, :_TESTED_LEVELS]

    def strength(self, column: Expansion) -> float:
        """The evidence of dependence, as a normal deviate: a trend, a curve or an interaction."""
        lead = self._residuals(column.lead)
        views = [(lead, self._leads), (self._residuals(column.terms), self._target)]
        if self._modifiers.size:
            views.append((self._residuals(_products(lead, self._modifiers)), self._leads))
        deviates = [self._deviate(_products(x, y)) for x, y in views]
        if self._classes is not None:
            deviates.append(self._shift_by_class(lead, self._classes, column.is_smooth))
        log_p = special.log_ndtr(-max(deviates)) + np.log(len(deviates))
        return float(-special.ndtri_exp(min(log_p, np.log(0.99))))

    def information(self, column: Expansion) -> float:
        """About I(column; target | given) in nats, from the residuals' canonical correlations."""
        x = self._residuals(column.terms)
        y = self._target if self._discrete else self._leads
        shared = ((x.T @ y) ** 2).sum() - x.shape[1] * y.shape[1] / self._freedom
        return float(shared / 2 if self._discrete else -np.log1p(-min(shared, 1 - 1e-9)) / 2)

    @property
    def _freedom(self) -> int:
        return max(self._rows - int(self._basis.shape[1]), 1)

    def _residuals(self, terms: Floats) -> Floats:
        """An orthonormal basis of what the given columns leave of `terms`."""
        terms = _unit(terms)
        return _orthonormal(terms - self._basis @ (self._basis.T @ terms))

    def _shift_by_class(self, residuals: Floats, classes: Integers, smooth: bool) -> float:
        """An analysis of variance: how far each class's mean residual lies from 0.

        A class is judged by its own variance where that is larger than the common one. For a
        column with heaps of equal values that variance is taken about 0, since a few rows may
        share a rare value by chance.
        """
        sizes, statistic = np.bincount(classes), 0.0
        for residual in residuals.T:
            sums, squares = np.bincount(classes, residual), np.bincount(classes, residual**2)
            scatter = squares - sums**2 / sizes if smooth else squares
            statistic += (sums**2 / np.maximum(scatter, sizes / self._freedom)).sum()
        return float(normal_deviate(statistic, max((len(sizes) - 1) * residuals.shape[1], 1)))

    def _deviate(self, products: Floats) -> float:
        """Whiten the products by their own spread, which unequal variances cannot mislead."""
        whitened = _orthonormal(_unit(products))
        freedom = max(whitened.shape[1], 1)
        statistic = (whitened.sum(axis=0) ** 2).sum() * self._freedom / self._rows
        return float(normal_deviate(statistic, freedom))


def _uneven_classes(target: Expansion) -> Integers | None:
    """The classes, if there are too many for an indicator each, or if one has few rows.

    Products with the indicator of a class of n rows can give a χ² of n at most.
    """
    if not target.discrete:
        return None
    classes = level_codes(target.values)
    sizes = np.bincount(classes)
    rare = sizes.min() < min(_RARE_ROWS, len(classes) / 10)
    return classes if rare or len(sizes) > _LEADS + 1 else None


def _regressors(target: Expansion, given: Sequence[Expansion]) -> Floats:
    """An orthonormal basis of smooth functions of `given`, as many as the rows can bear."""
    rows = len(target.values)
    room = max(rows // _ROWS_A_TERM, 2)
    each = max(room // max(len(given), 1), 2)
    parts: list[Floats] = [np.ones((rows, 1))]
    parts += [column.rich_terms[:, : None if column.discrete else each] for column in given]
    if len(levels := [column.values for column in given if column.discrete]) > 1:
        cells = joint_codes(np.array(levels))
        if cells.max() < min(_GIVEN_LEVELS, room):
            parts.append(_indicators(cells.astype(float), _GIVEN_LEVELS))
    basis = _orthonormal(_unit(np.hstack(parts)))
    if len(given) < 2 or basis.shape[1] >= room:
        return basis
    pairs = (_products(a.lead, b.lead) for a, b in islice(combinations(given, 2), _PRODUCTS))
    crossed = np.hstack(list(pairs))[:, : min(_PRODUCTS, room - basis.shape[1])]
    basis = _orthonormal(_unit(np.hstack([basis, crossed])))
    # Curves of the target's prediction cover targets that are a function of a sum of columns.
    predictions = (basis @ (basis.T @ target.lead)).round(9)
    curves = [_curves(prediction, _GIVEN_DEGREE) for prediction in predictions.T]
    return _orthonormal(_unit(np.hstack([basis, *curves])))


def _indicators(values: Floats, most: int) -> Floats:
    """One term for each of the `most` commonest levels, bar one that the rest would imply."""
    codes = level_codes(values)
    commonest = np.argsort(-np.bincount(codes), kind="stable")
    return np.asarray(codes[:, None] == commonest[: min(most, len(commonest) - 1)], float)


def _curves(values: Floats, degree: int) -> Floats:
    """The normal scores, whether a value is missing, and Legendre polynomials of the ranks."""
    present = ~np.isnan(values)
    quantiles = np.full(len(values), 0.5)
    quantiles[present] = rankdata(values[present]) / (present.sum() + 1)
    gaps = [] if present.all() else [~present]
    polynomials = legvander(2 * quantiles - 1, degree)[:, 1:]
    return np.column_stack([special.ndtri(quantiles), *gaps, polynomials])


def _products(first: Floats, second: Floats) -> Floats:
    return np.asarray(first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def _unit(terms: Floats) -> Floats:
    return np.asarray(terms / np.maximum(np.linalg.norm(terms, axis=0), 1e-12))


def _orthonormal(terms: Floats) -> Floats:
    """A basis of the span of `terms`, none longer than 1, without its negligible directions."""
    variances, directions = np.linalg.eigh(terms.T @ terms)
    real = variances > _NEGLIGIBLE
    return np.asarray(terms @ (directions[:, real] / np.sqrt(variances[real])))
