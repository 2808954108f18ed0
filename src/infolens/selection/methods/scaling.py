"""Selection by scaling factors: Φ_j = s_j X_j with s ≥ 0 and Σ s² = 1, chosen to maximise MI."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from infolens.columns.encoder import fit_encoder
from infolens.core.arrays import Floats, Integers
from infolens.information.projection.ascent import draw
from infolens.information.projection.bottleneck import Channel, best_channel, trace_channels
from infolens.information.projection.factors import BANDWIDTH, ScalingMap, fit_factors, on_sphere
from infolens.information.projection.parzen import shannon_information
from infolens.information.projection.target_window import WindowedTarget
from infolens.selection.methods.forward import Steps
from infolens.selection.methods.probes import beats_probes
from infolens.selection.problem import SelectionProblem

_CELLS = 10**7
_FEWEST_ROWS, _MOST_ROWS = 300, 20_000
_SCORING_ROWS = 1000
_FIRST_STEPS, _REFIT_STEPS = 80, 20
_ELIMINATED_SHARE = 0.3
_FEW_COLUMNS = 24
_OPENING_GAIN = 5.0
_SILENT_GAIN = 0.12  # lets a hundredth of a bit through


def backward_elimination(
    problem: SelectionProblem, candidates: Integers, start: Sequence[int]
) -> Steps:
    """Columns in the reverse order of their elimination, each with the MI that it adds."""
    encoder, labels, rng = _prepare(problem, candidates)
    protected = np.searchsorted(candidates, start).astype(np.int64)
    order = _survivors_first(problem, encoder, labels, protected, rng)
    sample = draw(len(labels), _SCORING_ROWS, rng)
    factors: Floats = np.zeros(0)
    known = 0.0
    for count, column in enumerate(order, start=1):
        chosen = encoder.take(order[:count])
        factors = fit_factors(chosen, labels, np.append(factors, count**-0.5), _REFIT_STEPS, rng)
        information = _information(chosen, labels, factors, sample)
        yield int(candidates[column]), max(information - known, 0.0)
        known = max(information, known)


def above_probes(problem: SelectionProblem, candidates: Integers) -> Integers:
    """The candidates whose factors are larger than those of their shuffled copies."""

    def weigh(probed: SelectionProblem) -> Floats:
        return scaling_factors(probed, np.arange(len(probed.columns)))

    return candidates[beats_probes(weigh, _among(problem, candidates))]


def scaling_factors(problem: SelectionProblem, positions: Integers) -> Floats:
    """The factors of the columns at `positions` that keep most information."""
    encoder, labels, rng = _prepare(problem, positions)
    return fit_factors(encoder, labels, np.ones(len(positions)), _FIRST_STEPS, rng)


def final_factors(
    problem: SelectionProblem, selected: Integers, beta: float | None
) -> tuple[Floats, list[Channel] | None]:
    """A factor for every column of the table, and with `beta` the channels it was chosen from."""
    factors, positions = np.zeros(len(problem.columns)), selected[problem.columns.usable[selected]]
    if len(positions) == 0:
        return factors, None if beta is None else [Channel(factors, 0.0, 0.0)]
    if beta is None:
        factors[positions] = scaling_factors(problem, positions)
        return factors, None
    encoder, labels, rng = _prepare(problem, positions)
    opening = _OPENING_GAIN * on_sphere(np.ones(len(positions)))
    channels = trace_channels(encoder, labels, opening, rng, tidy=_without_whispers)
    gains = best_channel(channels, beta).gains
    factors[positions] = on_sphere(gains)
    return factors, channels


def _without_whispers(gains: Floats) -> Floats:
    return np.where(np.abs(gains) < _SILENT_GAIN, 0, np.abs(gains))


def _survivors_first(
    problem: SelectionProblem,
    encoder: ScalingMap,
    labels: WindowedTarget,
    protected: Integers,
    rng: np.random.Generator,
) -> Integers:
    """Fit the factors, drop the columns that count least, and fit the rest again."""
    order = np.concatenate([protected, np.setdiff1d(np.arange(len(encoder)), protected)])
    factors: Floats = np.ones(len(order))
    left, steps = len(order), _FIRST_STEPS
    while left > len(protected) + 1:
        problem.progress("Eliminating columns", len(order) - left, len(order))
        remaining = encoder.take(order[:left])
        factors = fit_factors(remaining, labels, factors[:left], steps, rng)
        worth = factors if left > _FEW_COLUMNS else _missed(remaining, labels, factors, rng)
        priority = np.where(np.arange(left) < len(protected), np.inf, worth)
        ranking = np.argsort(-priority, kind="stable")
        order[:left], factors = order[ranking], factors[ranking]
        left, steps = left - max(int(_ELIMINATED_SHARE * (left - len(protected))), 1), _REFIT_STEPS
    problem.progress("Eliminating columns", len(order), len(order))
    return order


def _missed(
    encoder: ScalingMap, labels: WindowedTarget, factors: Floats, rng: np.random.Generator
) -> Floats:
    """How much each column is missed. A small factor is enough to part the values of a category."""
    sample = draw(len(labels), _SCORING_ROWS, rng)
    others = factors * (1 - np.eye(len(factors)))
    return -np.array([_information(encoder, labels, on_sphere(rest), sample) for rest in others])


def _information(
    encoder: ScalingMap, labels: WindowedTarget, factors: Floats, rows: Integers
) -> float:
    return shannon_information(encoder.features(factors, rows), labels[rows], BANDWIDTH)[0]


def _among(problem: SelectionProblem, positions: Integers) -> SelectionProblem:
    return replace(problem, columns=problem.columns.take(positions))


def _prepare(
    problem: SelectionProblem, positions: Integers
) -> tuple[ScalingMap, WindowedTarget, np.random.Generator]:
    """The columns at unit variance. Numbers become ranks, so outliers and units do not count."""
    rows = min(max(_CELLS // len(positions), _FEWEST_ROWS), _MOST_ROWS)
    problem = _among(problem, positions).sampled(rows, "scaling")
    values, numeric = problem.columns.values(), ~problem.columns.categorical
    values[numeric] = rankdata(values[numeric], axis=1, nan_policy="omit")
    columns = replace(problem.columns, matrix=values.T)
    inputs = fit_encoder(columns)
    encoder = ScalingMap(inputs.standardised(columns).astype(np.float32), inputs.owners)
    return (
        encoder,
        WindowedTarget.of(problem.target.values),
        np.random.default_rng(problem.random_state),
    )
