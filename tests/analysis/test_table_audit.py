import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, make_regression
from typer.testing import CliRunner

import infolens as il
from infolens.analysis.checks.tables.audit import audit_table
from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.analysis.tables.labelled import label_table
from infolens.api.loading import load
from infolens.cli.app import app
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks

ROWS = 400


def sound(numeric, seed=0):
    """Two columns that tell something about y, and one that tells nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["a", "b", "c"])
    y = frame["a"] + frame["b"] + rng.normal(size=ROWS)
    return frame.assign(y=y + 9 if numeric else (y > 0) * 1), rng


def audit(frame, target="y"):
    data = label_table(load(frame, target=target))
    problem = SelectionProblem(data.columns, data.target.as_column())
    order = np.argsort(-problem.relevance)
    table = AuditedTable(data, order[data.columns.usable[order]], 0)
    best = table.judge_columns(table.halves[0])
    return audit_table(data, table.leading, find_leaks(problem), best, 0)[0]


def found(frame, target="y"):
    return [(warning.kind, set(warning.subjects)) for warning in audit(frame, target).warnings]


KINDS = pytest.mark.parametrize("numeric", [False, True], ids=["classes", "numbers"])


@KINDS
@pytest.mark.parametrize("seed", range(3))
def test_a_sound_table_gets_no_warning_for_its_dates_gaps_or_identifiers(numeric, seed):
    frame, rng = sound(numeric, seed)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(99, size=ROWS), "D")
    gappy = frame["c"].mask(rng.random(ROWS) < 0.3)
    assert found(frame.assign(c=gappy, day=day, row_id=rng.permutation(ROWS))) == []


def test_a_task_that_is_merely_easy_is_no_leak():
    rng, y = np.random.default_rng(0), np.random.default_rng(1).integers(3, size=ROWS)
    frame = pd.DataFrame(9 * y[:, None] + rng.normal(size=(ROWS, 6))).assign(y=y)
    assert found(frame) == []


@KINDS
@pytest.mark.parametrize("formula", ["p + q", "p − q", "p / q", "p × q", "p + q − r"])
def test_a_formula_is_named(numeric, formula):
    frame, rng = sound(numeric)
    y, (q, r) = frame["y"] + 1 - numeric, rng.lognormal(1, 1.5, (2, ROWS))
    p = {"p + q": y - q, "p − q": y + q, "p / q": y * q, "p × q": y / q, "p + q − r": y - q + r}
    (warning,) = audit(frame.assign(p=p[formula], q=q, r=r)).warnings
    assert (warning.kind, set(warning.subjects)) == ("leak", set(formula) & set("pqr"))
    if numeric:  # Classes follow as well from the formula's inverse.
        text = warning.message.partition("follows from ")[2].partition(":")[0]
        assert sorted(text) == sorted(formula)


@KINDS
def test_gaps_order_and_identifiers_that_give_the_target_away(numeric):
    frame, rng = sound(numeric)
    high = frame["y"] > frame["y"].mean()
    assert found(frame.assign(c=frame["c"].mask(high))) == [("leak", {"c"})]
    ordered = frame.sort_values("y")
    assert found(ordered) == [("leak", set())]
    named = ordered.assign(case=[f"case {row}" for row in range(ROWS)]).iloc[rng.permutation(ROWS)]
    assert found(named) == [("leak", {"case"})]


@pytest.mark.parametrize("load", [load_iris, load_digits])
def test_two_classes_that_several_measurements_separate_are_no_leak(load):
    x, y = load(return_X_y=True)
    frame = pd.DataFrame(x).assign(y=y).query("y < 2").sample(frac=1, random_state=0)
    assert found(frame) == []
    assert found(frame.assign(code=7 * frame["y"])) == [("leak", {"code"})]


@KINDS
def test_a_copy_with_gaps_is_blamed_alone(numeric):
    frame, rng = sound(numeric)
    assert found(frame.assign(copy=frame["y"].mask(rng.random(ROWS) < 0.3))) == [("leak", {"copy"})]


def test_a_copy_of_one_of_several_labels_is_a_leak():
    frame, rng = sound(False)
    frame = frame.assign(z=rng.integers(2, size=ROWS), never=0, copy=frame["y"])
    assert found(frame, ["never", "z", "y"]) == [("leak", {"copy"})]


def test_gaps_that_another_column_explains_are_no_leak():
    frame, rng = sound(True)
    garages = rng.integers(3, size=ROWS)
    frame = frame.assign(garage_age=frame["c"].where(garages > 0), y=frame["y"] + 6 * (garages > 0))
    assert found(frame) == [("leak", {"garage_age"})]
    assert found(frame.assign(garages=garages)) == []


def test_seasons_are_neither_a_leak_nor_drift():
    rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=730)
    warmth = 10 * np.sin(2 * np.pi * np.arange(730) / 365) + 2 * rng.normal(size=730)
    y = 2 * warmth + 3 * rng.normal(size=730)
    assert found(pd.DataFrame({"warmth": warmth, "y": y})) == []
    assert found(pd.DataFrame({"day": days, "month": days.month, "y": y})) == []
    assert found(pd.DataFrame({"day": days, "warmth": warmth, "y": y})[:400]) == []


def test_an_error_that_is_next_to_nothing_shows_no_drift():
    x, y = make_regression(300, 20, random_state=0)
    assert found(pd.DataFrame(x).assign(y=y)) == []


def test_a_class_that_dies_out_is_drift():
    frame, _ = sound(False)
    frame["y"] *= np.arange(ROWS) < 0.45 * ROWS
    assert found(frame.assign(day=pd.date_range("2024", periods=ROWS))) == [("drift", {"day"})]


@pytest.mark.filterwarnings("error")
def test_many_small_classes_are_audited_quietly():
    frame, rng = sound(False)
    assert found(frame[:120].assign(y=[f"k{k}" for k in rng.permutation(120) // 3])) == []


def test_one_strong_column_gets_a_question_and_no_warning():
    frame, rng = sound(True)
    result = audit(frame.assign(c=frame["y"] + rng.normal(size=ROWS) / 2))
    assert not result.warnings
    assert "One column, c, holds most" in result.questions[0].message


@KINDS
def test_drift_is_found_by_date_and_by_row(numeric):
    frame, rng = sound(numeric)
    later = np.arange(ROWS) >= ROWS * 0.55
    frame["y"] = frame["y"].mask(later, frame["y"] + 2.5 if numeric else 1 - frame["y"])
    assert found(frame) == [("drift", set())]
    dated = frame.assign(day=pd.date_range("2024-01-01", periods=ROWS)).iloc[rng.permutation(ROWS)]
    assert found(dated) == [("drift", {"day"})]
    assert found(dated.rename(columns={"day": "born"})) == []


def test_forward_folds_give_the_error_of_the_future():
    rng, step = np.random.default_rng(0), np.arange(240)
    walk = 10 * np.repeat(rng.normal(size=12), 20) + rng.normal(size=240)
    frame = pd.DataFrame({"clock": step + rng.random(240), "y": walk}).iloc[rng.permutation(240)]
    random, forward = (il.analyze(frame, time=time) for time in (None, "clock"))
    assert forward.metrics["mae"]["value"] > 2 * random.metrics["mae"]["value"]
    assert set(forward.examples["row"]) == set(np.flatnonzero(frame["clock"] >= 40))


def test_an_empty_time_column_is_named():
    with pytest.raises(il.InputError, match="in 'when'"):
        il.analyze(sound(True)[0].assign(when=np.nan), time="when")


def test_the_command_warns_first_lists_issues_and_lets_the_user_act(tmp_path):
    frame, rng = sound(True)
    frame = frame[:100].assign(p=(p := rng.normal(size=100)), q=frame["y"][:100] - p)
    pd.concat([frame, frame[:30]]).to_csv(table := tmp_path / "t.csv", index=False)

    def run(*flags):
        return CliRunner().invoke(app, ["analyze", str(table), *map(str, flags)])

    result = run("--strict", "--json", "--issues", issues := tmp_path / "issues.csv")
    report = json.loads(result.stdout)
    assert result.exit_code == 3
    assert [warning["kind"] for warning in report["warnings"]] == ["leak", "repeated-rows"]
    assert report["verdict"].startswith("Warning. Leak: y all but follows from")
    assert "--drop p" in report["verdict"]
    copies = pd.read_csv(issues).query("kind == 'repeated-rows'")
    assert (copies["example"] - copies["other"]).tolist() == [100] * 30

    frame.to_csv(table, index=False)
    mended = run("--strict", "--drop", "p", "--drop", "Q")
    assert (mended.exit_code, "Warning" in mended.stdout) == (0, False)
    assert "is the target" in run("--drop", "y").stderr
