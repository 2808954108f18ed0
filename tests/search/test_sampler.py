import math
from collections import Counter

import numpy as np
import optuna
import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

import infolens as il
from infolens.studies.search.sampler.cube import Cube

SPACE = {
    "x": FloatDistribution(-1, 1),
    "rate": FloatDistribution(1e-4, 1, log=True),
    "tenths": FloatDistribution(0, 0.5, step=0.1),
    "odd": IntDistribution(3, 7, step=2),
    "width": IntDistribution(1, 100, log=True),
    "kind": CategoricalDistribution(["a", None, 2.5]),
}


def bowl(trial):
    x, y = (trial.suggest_float(name, -1, 1) for name in "xy")
    return (x - 0.3) ** 2 + (y + 0.5) ** 2


def optimised(objective, trials, direction="minimize", **options):
    study = optuna.create_study(sampler=il.GPHedgeSampler(**options), direction=direction)
    study.optimize(objective, trials)
    return study


@given(st.lists(st.floats(0, 1), min_size=8, max_size=8))
def test_every_point_of_the_cube_is_a_valid_setting(coordinates):
    cube, point = Cube(SPACE), np.array(coordinates)
    setting = cube.decode(point)
    optuna.create_trial(params=setting, distributions=SPACE, value=0)  # This checks each value.
    assert cube.encode([setting]) == pytest.approx(cube.snap(point[None]))
    assert cube.decode(cube.encode([setting])[0]) == pytest.approx(setting)


def test_uniform_points_give_the_ends_of_a_grid_their_full_share():
    cube = Cube({"odd": SPACE["odd"]})
    drawn = Counter(cube.decode(point)["odd"] for point in np.linspace(0, 1, 300)[:, None])
    assert drawn == {3: 100, 5: 100, 7: 100}


@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_it_closes_in_on_the_optimum(direction, sign):
    # One random draw in 1,300 comes this close.
    assert sign * optimised(lambda trial: sign * bowl(trial), 20, direction).best_value < 1e-3


def test_the_first_ten_points_ignore_the_objective_and_the_next_does_not():
    up, down = (optimised(bowl, 11, direction).trials for direction in ("minimize", "maximize"))
    assert [a.params == b.params for a, b in zip(up, down, strict=True)] == [True] * 10 + [False]


def test_the_initial_points_cover_every_tenth_of_a_range_and_share_out_the_choices():
    study = optimised(
        lambda t: t.suggest_float("x", 0, 10) * t.suggest_categorical("k", [1, 2]), 10
    )
    assert sorted(int(trial.params["x"]) for trial in study.trials) == list(range(10))
    assert Counter(trial.params["k"] for trial in study.trials) == {1: 5, 2: 5}


def test_it_finds_the_best_choice_and_that_choices_own_optimum():
    def objective(trial):
        shift = trial.suggest_categorical("shift", [0.0, 0.1, 0.2, 0.3])
        return shift + bowl(trial) + 2 * shift * trial.params["x"]

    assert optimised(objective, 22).best_value < 0.01


def test_a_new_sampler_takes_over_a_study_unnoticed():
    study = optimised(bowl, 12)
    study.sampler = il.GPHedgeSampler()
    study.optimize(bowl, 2)
    assert [t.params for t in study.trials] == [t.params for t in optimised(bowl, 14).trials]
    assert study.trials[0].params != optimised(bowl, 1, random_state=1).trials[0].params


def test_running_trials_are_not_proposed_again():
    space = {"x": IntDistribution(0, 30), "y": IntDistribution(0, 30)}
    study = optimised(lambda t: sum(abs(t.suggest_int(n, 0, 30) - 9) for n in "xy"), 10)
    batch = {tuple(study.ask(space).params.values()) for _ in range(6)}
    assert len(batch - {tuple(trial.params.values()) for trial in study.trials[:10]}) == 6


def test_the_process_proposes_only_what_is_allowed():
    study = optimised(bowl, 15, allowed=lambda setting: setting["x"] < 0)
    assert all(trial.params["x"] < 0 for trial in study.trials[10:])


@pytest.mark.parametrize(
    "objective",
    [
        lambda t: 0 * t.suggest_float("x", 0, 1),
        lambda t: math.inf if t.suggest_float("x", 0, 1) > 0.5 else 1.0 / (t.number + 1),
        lambda t: t.suggest_categorical("only two", [0, 1]),
        lambda t: t.suggest_int("a", 0, 9) + (t.suggest_float("b", 0, 1) if t.number % 2 else 0),
        lambda t: t.suggest_float("x", 0, 1 + t.number) + t.suggest_int("fixed", 1, 1),
    ],
    ids=["constant", "infinite", "exhausted", "conditional", "changing"],
)
def test_awkward_objectives_do_not_stop_it(objective):
    assert all(trial.state.name == "COMPLETE" for trial in optimised(objective, 13).trials)


def test_a_parameter_may_come_and_go_after_the_process_has_begun():
    def objective(trial):
        return bowl(trial) + (trial.suggest_float("z", 0, 1) if trial.number != 11 else 0)

    assert len(optimised(objective, 14).trials) == 14


def test_a_region_that_returns_nan_is_left_although_the_values_fall_towards_it():
    def objective(trial):
        x = trial.suggest_float("x", -5, 5)
        return math.nan if x > 0 else (x - 2) ** 2

    failed = [t.params["x"] for t in optimised(objective, 32).trials if t.value is None]
    assert len(failed) < 32 / 2  # as many as random draws would give
    assert np.diff(np.sort(failed)).min() > 0.01


def test_a_failure_by_accident_at_the_optimum_does_not_keep_it_away():
    study = optimised(bowl, 10)
    study.enqueue_trial({"x": 0.3, "y": -0.5})
    study.optimize(lambda trial: math.nan * bowl(trial), 1)
    study.optimize(bowl, 10)
    assert study.best_value < 1e-3
