import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris
from typer.testing import CliRunner

import infolens as il
from infolens.analysis.checks.spellings import with_spellings
from infolens.analysis.checks.tables.audit import audit_table
from infolens.analysis.checks.tables.cues import AuditedTable
from infolens.analysis.tables.labelled import label_table
from infolens.api.loading import load
from infolens.cli.app import app
from infolens.core.findings import Audit
from infolens.core.options import naming_flags
from infolens.report.commands import remedies
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks
from infolens.targets.reading import make_target

ROWS = 400


def sound(numeric, seed=0):
    """Two columns that tell something about y, and one that tells nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["a", "b", "c"])
    y = frame["a"] + frame["b"] + rng.normal(size=ROWS)
    return frame.assign(y=y + 9 if numeric else (y > 0) * 1), rng


def audit_with_notes(frame, target="y"):
    data = label_table(load(frame, target=target))
    problem = SelectionProblem(data.columns, data.target.as_column())
    order = np.argsort(-problem.relevance)
    table = AuditedTable(data, order[data.columns.usable[order]], 0)
    best = table.judge_columns(table.halves[0])
    return audit_table(data, table.leading, find_leaks(problem), best, 0)


def audit(frame, target="y"):
    return audit_with_notes(frame, target)[0]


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
        text = warning.message.partition("exactly from ")[2].partition(":")[0]
        assert sorted(text) == sorted(formula)


@KINDS
def test_gaps_order_and_identifiers_that_give_the_target_away(numeric):
    frame, rng = sound(numeric)
    high = frame["y"] > frame["y"].mean()
    assert found(frame.assign(c=frame["c"].mask(high))) == [("leak", {"c"})]
    ordered = frame.sort_values("y")
    named = ordered.assign(case=[f"case {row}" for row in range(ROWS)])
    result, notes = audit_with_notes(named)
    assert (list(result.warnings), [note.kind for note in notes]) == ([], ["row-order"])
    assert found(named.iloc[rng.permutation(ROWS)]) == [("leak", {"case"})]


def test_columns_that_are_missing_together_are_dropped_together():
    frame, rng = sound(False)
    later = {f"g{i}": pd.Series(rng.normal(size=ROWS)).mask(frame["y"] > 0) for i in range(7)}
    assert found(frame.assign(**later)) == [("leak", set(later))]


def test_a_leak_takes_the_columns_that_repeat_it_along_and_no_honest_one():
    frame, rng = sound(False)
    spent = frame["y"] * rng.lognormal(size=ROWS) * (rng.random(ROWS) > 0.03)
    frame = frame.assign(spent=spent, part=(spent + 1e-3) * rng.uniform(1, 1.2, ROWS), b=0)
    assert found(frame) == [("leak", {"spent", "part"})]
    frame, rng = sound(True)
    close = frame["y"] + rng.normal(size=ROWS) / 2
    frame = frame.assign(log=np.log(frame["y"]), band=frame["y"] // 3, close=close)
    assert found(frame) == [("leak", {"log", "band"})]


def test_an_entity_is_to_be_grouped_and_never_dropped():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(40), 30)
    frame = pd.DataFrame({"height": rng.normal(size=40), "y": rng.integers(2, size=40)})
    frame = frame.assign(who=[f"P{n}" for n in range(40)]).iloc[patient].assign(pulse=0.0)
    frame["pulse"] = rng.normal(size=len(frame))
    result = audit(frame.sample(frac=1, random_state=0))
    assert remedies(result, {}) == {"group": "who"}


def test_a_duration_beside_an_event_flag_gets_a_question():
    frame, rng = sound(True)
    frame = frame.rename(columns={"y": "followUpDays"}).assign(died=rng.integers(2, size=ROWS))

    def asked(table, target):
        return [q.subjects for q in audit(table, target).questions if q.kind == "censoring"]

    assert asked(frame, "followUpDays") == [("died",)]
    assert asked(frame, "died") == []  # This duration has nothing to do with the event.
    frame["followUpDays"] -= 3 * frame["died"]
    assert asked(frame, "died") == [("followUpDays",)]


def test_spellings_of_one_class_lead_the_report():
    frame, _ = sound(False)
    labels = frame["y"].map({0: "low", 1: "high"})
    frame["y"] = labels.mask(frame.index > 250, labels.str.title() + ".")
    analysis = il.analyze(frame, "y", progress=False)
    (warning,) = analysis.warnings
    assert set(warning.subjects) == {"low", "Low.", "high", "High."}
    assert "and the AUC 0.8" in warning.message
    assert not with_spellings(Audit(), make_target(["a", "A", "Aa", "aa"] * 2), None).warnings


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


def test_seasons_are_no_leak():
    rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", periods=730)
    warmth = 10 * np.sin(2 * np.pi * np.arange(730) / 365) + 2 * rng.normal(size=730)
    y = 2 * warmth + 3 * rng.normal(size=730)
    assert found(pd.DataFrame({"warmth": warmth, "y": y})) == []
    assert found(pd.DataFrame({"day": days, "month": days.month, "y": y})) == []
    assert found(pd.DataFrame({"day": days, "warmth": warmth, "y": y})[:400]) == []


@pytest.mark.filterwarnings("error")
def test_many_small_classes_are_audited_quietly():
    frame, rng = sound(False)
    assert found(frame[:120].assign(y=[f"k{k}" for k in rng.permutation(120) // 3])) == []


def test_a_strong_column_and_its_stand_ins_get_a_question_and_no_warning():
    frame, rng = sound(True)
    due, delay = 2 * rng.normal(size=ROWS), frame["y"] + rng.normal(size=ROWS) / 3
    blurred = delay + rng.normal(size=ROWS) / 2
    analysis = il.analyze(frame.assign(c=due, delay=delay, left=blurred), "y", progress=False)
    (question,) = analysis.questions
    assert (analysis.warnings, question.kind, question.decisive) == ([], "known-later", True)
    assert (question.subjects[0], "left" in question.subjects) == ("delay", True)


def test_the_figure_of_an_easy_task_hangs_on_no_single_column():
    analysis = il.analyze(load_iris(as_frame=True).frame, "target", effort="quick", progress=False)
    assert [question.decisive for question in analysis.questions] == [False]


def test_no_command_trains_on_a_leak_and_its_model_says_so(tmp_path):
    frame, _ = sound(True)
    frame[:100].assign(twice=2 * frame["y"]).to_csv(table := tmp_path / "t.csv", index=False)
    with naming_flags():
        analysis = il.analyze(table, "y", progress=False)
    text = html.unescape(re.sub("<[^>]+>", "", analysis.to_html()))
    commands = re.findall(r"infolens (?:analyze|select)(?:(?!infolens ).)*?--(?:save|out e)", text)
    assert commands
    assert not re.search("essential|Worth a look|More data", text)
    assert all("--drop twice" in command for command in commands)
    with pytest.warns(il.InfolensWarning, match="leakage in twice"):
        assert analysis.model


@KINDS
def test_a_change_along_the_rows_gets_a_question(numeric):
    frame, rng = sound(numeric)
    later = np.arange(ROWS) >= ROWS * 0.55
    frame["y"] = frame["y"].mask(later, frame["y"] + 2.5 if numeric else 1 - frame["y"])
    by_row = audit(frame)
    assert (list(by_row.warnings), by_row.questions[-1].kind) == ([], "groups")
    assert "groups" not in [q.kind for q in audit(frame.iloc[rng.permutation(ROWS)]).questions]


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
    assert report["verdict"].startswith("Warning. Leakage: y can be predicted almost exactly from")
    assert "--drop p" in report["verdict"]
    copies = pd.read_csv(issues).query("kind == 'repeated-rows'")
    assert (copies["example"] - copies["other"]).tolist() == [100] * 30

    frame.to_csv(table, index=False)
    mended = run("--strict", "--drop", "p", "--drop", "Q")
    assert (mended.exit_code, "Warning" in mended.stdout) == (0, False)
    assert "is the target" in run("--drop", "y").stderr
