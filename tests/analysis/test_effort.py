"""Tuning a table's blend, the levels of effort, and the advice that follows from them."""

import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from infolens import InputError
from infolens.analysis.tables.look import tuned
from infolens.cli.app import app
from infolens.columns.typed import read_columns
from infolens.data.splits import Fold
from infolens.models.members import MEMBERS
from infolens.models.tabular import Blend
from infolens.selection.problem import SelectionProblem
from infolens.selection.usable.method import Ordering, order_by_usable
from infolens.selection.usable.stability import confirmed
from infolens.targets.reading import make_target
from tests.analysed import analysed, json_of

A, B, C, NOISE = np.random.default_rng(0).normal(size=(4, 250))
INPUTS = pd.DataFrame({"a": A, "b": B, "c": C})


def test_a_smooth_target_is_led_by_the_network_and_the_advice_says_so():
    analysis = analysed(INPUTS.assign(y=np.tanh(2 * A + B) - np.tanh(A - 2 * B) + 0.1 * NOISE), "y")
    result = json_of(analysis)
    best, *others = result["members"]
    assert best["name"] == "network"
    assert best["weight"] + sum(other["weight"] for other in others) == pytest.approx(1)
    assert analysis.metrics["rmse"]["value"] < 0.2
    assert "best single model here was a small neural network" in result["verdict"]
    wanted = np.tanh(2 * A - B) - np.tanh(A + 2 * B)
    assert np.std(analysis.model.predict(INPUTS * [1, -1, 1]) - wanted) < 0.15


def test_a_noisy_line_keeps_the_cheap_models():
    columns, target = read_columns(INPUTS), make_target(A + 2 * NOISE)
    fold = Fold(np.arange(180), np.arange(180, 250))
    blend = tuned(Blend.suiting(target, columns), columns, target, fold, 0)
    assert blend.members == ("linear", "randomised boosting")
    assert blend.rungs["randomised boosting"] == MEMBERS["randomised boosting"].start


def test_a_quick_look_says_so_and_its_command_selects_its_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    INPUTS.assign(y=A + B + NOISE).to_csv("t.csv", index=False)
    result = json_of(analysed("t.csv", "y", effort="quick"))
    assert "reduced-effort" in [note["kind"] for note in result["notes"]]
    assert CliRunner().invoke(app, shlex.split(result["essential"]["command"])[1:]).exit_code == 0
    assert set(pd.read_csv("essential.csv")) == {*result["essential"]["columns"], "y"}
    with pytest.raises(InputError, match="thorough"):
        analysed("t.csv", "y", effort="hard")


def test_a_column_that_no_fold_chose_gives_way_to_theirs():
    columns = read_columns(INPUTS.assign(c=A + 0.1 * C))
    problem = SelectionProblem(columns, make_target(A + B + 0.3 * NOISE))
    relevant = np.ones(3, bool)
    ordering = order_by_usable(problem, relevant=relevant, among=np.array([True, True, False]))
    fold = Ordering(list(np.array([[2], [1], [0]])), np.zeros(3), 2, relevant)
    again = confirmed(problem, ordering, [fold])
    assert set(again.first(again.count)) == {1, 2}
    assert confirmed(problem, ordering, [fold, ordering]) is ordering
