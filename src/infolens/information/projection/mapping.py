"""From a standardised matrix and its labels to the map that gives the new features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from infolens.core.arrays import Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.information.projection.annealing import DirectionSearch
from infolens.information.projection.ascent import draw
from infolens.information.projection.basis import RadialBasis, axis_limit, whitening
from infolens.information.projection.bottleneck import (
    Channel,
    LinearMap,
    best_channel,
    trace_channels,
)
from infolens.information.projection.factors import ScalingMap, fit_factors
from infolens.information.projection.target_window import WindowedTarget

_RADIAL_ROWS = 20_000
_METRIC_STEPS = 60
_OPENING_GAIN = 6.0


@dataclass(frozen=True)
class Options:
    """The parameters of `MMIProjection` that the mathematics needs."""

    dims: int
    radial: bool
    density: str
    refine: bool
    beta: float | None
    tries: int
    brief: bool = False


@dataclass(frozen=True, eq=False)
class Mapping:
    """Features are `weights` times the centred columns, with any `radial` functions appended."""

    radial: RadialBasis | None
    centre: Floats
    weights: Floats
    history: pd.DataFrame
    notes: tuple[Note, ...]
    channels: list[Channel] | None = None

    def __call__(self, matrix: Floats) -> Floats:
        expanded = self.radial(matrix) if self.radial else matrix
        return np.asarray(expanded @ self.weights - self.centre @ self.weights)


def fit_mapping(
    matrix: Floats,
    owners: Integers,
    labels: WindowedTarget,
    options: Options,
    rng: np.random.Generator,
) -> Mapping:
    """Fit on `matrix`, which is overwritten. `owners` are the table's columns behind its own."""
    radial, notes = None, []
    if options.radial:
        if len(matrix) > _RADIAL_ROWS:
            message = f"the RBF map is fitted on a sample of {_RADIAL_ROWS:,}"
            notes.append(Note("sampled", "rows", message))
        rows = draw(len(matrix), _RADIAL_ROWS, rng)
        matrix, labels = matrix[rows], labels[rows]
        radial = RadialBasis.fit(matrix, _metric(matrix, owners, labels, rng), rng)
        matrix = radial(matrix)
    centre = matrix.mean(axis=0)
    matrix -= centre
    most = max(axis_limit(len(matrix)), options.dims)
    axes = whitening(matrix, most)
    _check_rank(axes.shape[1], options.dims)
    if axes.shape[1] == most < matrix.shape[1]:
        message = f"only their {most:,} leading principal axes are searched"
        notes.append(Note("principal-axes", "columns", message))
    basis = (matrix @ axes).astype(np.float32)

    search = DirectionSearch(basis, labels, options.dims, options.density, options.refine, rng)
    start, path = search.run(options.tries, options.brief)
    directions = path[-1].directions.astype(np.float64)
    mapping = Mapping(radial, centre, axes @ directions, search.history(start, path), tuple(notes))
    if options.beta is None:
        turn = _white_and_ordered(matrix @ mapping.weights, labels.groups())
        return replace(mapping, weights=_upright(mapping.weights @ turn))
    encoder = LinearMap(basis, basis.var(axis=0, dtype=np.float64))
    channels = trace_channels(encoder, labels, _OPENING_GAIN * directions, rng)
    weights = axes @ best_channel(channels, options.beta).gains
    turn = _principal_axes(matrix @ weights)[1]
    return replace(mapping, weights=_upright(weights @ turn), channels=channels)


def _metric(
    matrix: Floats, owners: Integers, labels: WindowedTarget, rng: np.random.Generator
) -> Floats:
    """Scaling factors, so that columns of noise do not blur the distances to the centres."""
    encoder = ScalingMap(matrix.astype(np.float32), owners)
    return fit_factors(encoder, labels, np.ones(len(encoder)), _METRIC_STEPS, rng)[owners]


def _check_rank(rank: int, dims: int) -> None:
    if rank < dims:
        raise InputError(
            f"Cannot construct {counted(dims, 'feature')}: without constant and collinear columns, "
            f"the data spans only {counted(rank, 'dimension')}. "
            f"Set {option('n_components')} to {rank} or less."
        )


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return variances[::-1], axes[:, ::-1]


def _white_and_ordered(features: Floats, groups: Integers) -> Floats:
    """The map to white features, of which the first parts the means of the `groups` most."""
    variances, axes = _principal_axes(features)
    white = axes / np.sqrt(variances)
    group_means = pd.DataFrame(features @ white).groupby(groups).transform("mean").to_numpy()
    return np.asarray(white @ _principal_axes(group_means)[1])


def _upright(weights: Floats) -> Floats:
    """Give each feature the sign that makes its largest weight positive."""
    largest = np.take_along_axis(weights, np.abs(weights).argmax(axis=0)[None], axis=0)
    return np.where(largest < 0, -weights, weights)
