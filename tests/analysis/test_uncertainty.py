"""Intervals and p-values claim no more than the data holds."""

import numpy as np
import pandas as pd
import pytest

from infolens.columns.typed import read_columns
from infolens.data.splits import fold_rows
from infolens.evaluation.engine import cross_validate
from infolens.evaluation.significance import clearly_better
from infolens.information.measures.clustering import design_effects
from infolens.information.measures.ranking import rank_columns
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.method import find_relevant
from infolens.targets.reading import make_target

PATIENT = np.repeat(np.arange(100), 10)


def held_out(y, outputs, groups=None):
    target = make_target(y)
    folds = fold_rows(target, 5, groups=groups)
    return cross_validate(lambda fold: outputs[fold.held_out], folds, target, groups)


@pytest.mark.parametrize("perfect", [False, True])
@pytest.mark.parametrize("numeric", [False, True])
def test_no_interval_has_zero_width(numeric, perfect):
    codes = np.arange(200) % 2
    y, outputs = (codes - 0.5, codes[:, None] - 0.5) if numeric else (codes, 50 * np.eye(2)[codes])
    found = held_out(y, outputs * perfect)
    assert (found.information.low > 0) == perfect
    assert found.information.high - found.information.low > 0.005
    assert all(np.ptp(metric.interval) > 0.005 for metric in found.metrics.values())


def test_a_perfect_score_on_few_groups_is_uncertain():
    codes = PATIENT // 10 % 2
    low, _ = held_out(codes, 50 * np.eye(2)[codes], PATIENT // 10).metrics["accuracy"].interval
    assert 0.6 < low < 0.75  # Ten of ten has an exact bound of 0.69.


def test_on_noise_the_interval_holds_chance():
    rng, above = np.random.default_rng(0), 0
    for _ in range(100):
        x, y = rng.normal(size=(150, 5)), rng.permutation(150) < 50
        target = make_target(y)

        def learner(fold, x=x, y=y):
            slopes = x[fold.train].T @ (y[fold.train] - y.mean()) / 30
            return np.log([2, 1]) + np.outer(x[fold.held_out] @ slopes, [0, 1])

        found = cross_validate(learner, fold_rows(target, 5), target)
        above += found.metrics["auc"].interval[0] > 0.5
    assert above <= 3


def test_the_shared_test_wants_an_effect_and_counts_groups():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(4), 250)
    y = rng.normal(size=1000)
    outputs = (y * (site == 0))[:, None]  # It is perfect at one site, and useless at the others.
    assert clearly_better(held_out(y, outputs))
    assert not clearly_better(held_out(y, outputs), least=0.4)
    assert not clearly_better(held_out(y, outputs), held_out(y, 0 * outputs, site))


def test_the_design_effect_is_the_size_of_a_group_for_what_is_fixed_in_it():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"fixed": rng.normal(size=100)[PATIENT], "free": rng.normal(size=1000)})
    effects = design_effects(read_columns(x), make_target(PATIENT % 2), PATIENT)
    assert effects[0] == pytest.approx(10)
    assert effects[1] < 1.6


@pytest.mark.parametrize("numeric", [False, True])
def test_p_values_count_groups(numeric):
    rng = np.random.default_rng(1)
    cause = rng.normal(size=100)
    y = (cause + rng.normal(size=100) / 2)[PATIENT]
    columns = read_columns(np.column_stack([cause, rng.normal(size=(100, 80))])[PATIENT])
    target = make_target(y if numeric else y > 0)
    p_values = rank_columns(columns, target, groups=PATIENT).table["p_value"].sort_index()
    assert p_values[0] < 1e-3
    assert (p_values[1:] < 0.05).mean() < 0.12
    relevant = find_relevant(SelectionProblem(columns, target, groups=PATIENT))
    assert np.flatnonzero(relevant).tolist() == [0]
