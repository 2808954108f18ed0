"""No two figures of a report contradict each other."""

import re
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from infolens.analysis.split.search import ChosenSplit
from infolens.analysis.tables.additions import Addition
from infolens.analysis.tables.verdicts import ColumnVerdict
from infolens.api.result import Analysis
from infolens.core.findings import Audit, DataWarning, Issue, Question
from infolens.core.options import naming_flags
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import made_worse
from infolens.report.document import WHAT_AS_GOOD_MEANS, Code, Paragraph, TextTable
from infolens.report.metrics import metric_text
from infolens.report.scores import Scores
from infolens.report.warnings import verdict_text
from tests.analysed import findings_of

ROWS, BIAS = 250, 0.02


@pytest.fixture(scope="module")
def findings():
    """With a selection bias that shows in every figure."""
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, ROWS))
    found = findings_of({"a": a, "b": b, "c": c, "y": np.where(a + b + noise > 0, "up", "down")})
    own, bits = found.headline.held_out.metrics, found.headline.model.information
    headline = replace(
        found.headline,
        metrics={name: made_worse(name, metric, BIAS) for name, metric in own.items()},
        information=Estimate(bits.value - BIAS, bits.low - BIAS, bits.high),
    )
    return replace(found, headline=headline)


def sections(findings):
    document = Analysis(findings, {})._document
    return {section.title: section.blocks for section in document.sections}


def lines(findings, **options):
    """Those of the first screen, by their titles."""
    verdict = Analysis(findings, options)._document.verdict
    return {each.title: each.line for each in verdict.findings}


def with_details(findings, **changes):
    return replace(findings, details=replace(findings.details, **changes))


def all_text(document):
    texts = [verdict_text(document.verdict), *(note.message for note in document.notes)]
    texts += [document.verdict.answers.command.text]
    for block in (block for section in document.sections for block in section.blocks):
        texts.append(block.text if isinstance(block, Paragraph | Code) else "")
        texts.append(getattr(block, "caption", ""))
    return " ".join(texts)


def test_no_model_reads_as_better_than_the_best(findings):
    scores, document = Scores.of(findings), Analysis(findings, {})._document
    best = float(metric_text(scores.name, findings.headline.metrics[scores.name].value).strip("%"))
    tables = [b for s in document.sections for b in s.blocks if isinstance(b, TextTable)]
    cells = [
        row[column]
        for table in tables
        for column, title in enumerate(table.header)
        if title.startswith(scores.title) and "interval" not in title
        for row in table.rows
    ]
    figures = re.findall(r"\d+\.\d+", " ".join([*cells, document.verdict.answers.input]))
    assert len(figures) >= 4
    assert max(map(float, figures)) == best


def test_only_an_equally_good_rival_is_marked(findings):
    scores, own = Scores.of(findings), findings.headline.held_out.metrics
    name, best = scores.name, findings.headline.metrics[scores.name]

    def rival(value):
        return scores.text({name: replace(own[name], value=value)})

    assert scores.text(own) == metric_text(name, best.value)
    assert rival(best.value + BIAS / 2) == f"≈{metric_text(name, best.value)}"
    for far in (best.value - 0.01, best.interval[1] + 0.01):
        assert rival(far) == metric_text(name, far)


def test_the_confusion_matrix_adds_up_to_the_accuracy(findings):
    _, _, confusion, *_ = sections(findings)["The best model"]
    right = sum(int(row[1 + at]) for at, row in enumerate(confusion.rows))
    lucky = int(re.search(r"counts (\d+) fewer as right", confusion.caption)[1])
    assert (right - lucky) / ROWS == pytest.approx(findings.headline.metrics["accuracy"].value)


def test_a_member_without_weight_is_not_listed(findings):
    first = findings.details.members[0]
    members = [replace(first, weight=weight) for weight in (0.6, 0.397, 0.003)]
    [table] = sections(with_details(findings, members=members))["The models in the blend"]
    assert [row[1] for row in table.rows] == ["60%", "40%"]


def test_only_firm_misses_are_worth_a_look(findings):
    shown, examples = findings.diagnosis.shown, findings.diagnosis.examples
    firm = examples[(examples["information"] < -3) | examples["suspect"]]
    assert shown["example"].tolist() == firm["example"].tolist()
    assert (examples["label"] != examples["predicted"]).sum() > 2 * len(shown)


@pytest.mark.parametrize(
    ("check", "changes", "options"),
    [
        ("drift", {"split": ChosenSplit("forward", "day")}, {"time": "day"}),
        ("drift", {}, {"time": "none"}),
        ("groups", {"split": ChosenSplit("grouped", "id")}, {}),
        ("groups", {"audit": Audit(questions=[Question("groups", "New towns?")])}, {}),
        ("repeated rows", {"audit": Audit(issues=[Issue(2, "repeated-rows", 1, "")])}, {}),
    ],
)
def test_only_a_check_that_ran_and_was_silent_found_nothing(findings, check, changes, options):
    assert check in lines(findings)["Checked"]
    assert check not in lines(replace(findings, **changes), **options)["Checked"]


def test_random_folds_that_beat_a_given_split_are_explained(findings):
    headline, split = findings.headline, ChosenSplit("forward", "day")
    given = replace(findings, split=split, on_random_folds=headline.held_out)
    assert "Split" not in lines(given)
    worse = {n: replace(m, value=0.6, interval=(0.58, 0.62)) for n, m in headline.metrics.items()}
    flattered = replace(given, headline=replace(headline, metrics=worse))
    assert lines(flattered)["Split"].endswith("keep splitting by day.")


@pytest.mark.parametrize("loss", [Estimate(0.0, -0.01, 0.01), Estimate(0.02, 0.01, 0.03)])
def test_columns_that_add_up_are_not_said_to_tell_nothing_new(findings, loss):
    *essential, last = findings.details.verdicts
    verdicts = (*essential, replace(last, ground="adds-little"))
    document = Analysis(with_details(findings, loss=loss, verdicts=verdicts), {})._document
    adds_up = loss.low > 0
    assert ("do not drop them all" in all_text(document)) == adds_up
    assert ("already tell what it does" in all_text(document)) != adds_up
    assert ("are essential" in document.verdict.summary.scope) != adds_up


def test_an_essential_column_in_doubt_says_so_in_its_verdict(findings):
    first, *rest = findings.details.curve
    curve = (replace(first, metrics=findings.details.essential.metrics), *rest)
    [table] = sections(with_details(findings, curve=curve))["A verdict on every column"]
    assert [row[3].startswith("in doubt") for row in table.rows] == [False, True, False]


def test_labels_are_not_called_sound_beside_a_conflict(findings):
    conflict = DataWarning("conflicting-labels", "1 conflict.", (), "Mend it.", undermines=False)
    verdict = Analysis(replace(findings, audit=Audit([conflict])), {})._document.verdict
    assert "no other label is clearly wrong" in verdict.answers.fixes


def test_each_baseline_is_named_and_an_f1_below_its_own_is_explained(findings):
    metrics = dict(findings.headline.metrics)
    caption = sections(findings)["The best model"][1].caption
    assert re.search("accuracy it names the commonest class .* F1 it flags every example", caption)
    assert "threshold" not in caption
    metrics["f1"] = replace(metrics["f1"], value=0.1)
    low = replace(findings, headline=replace(findings.headline, metrics=metrics))
    assert "threshold" in sections(low)["The best model"][1].caption


def test_the_error_bounds_stand_beside_the_measured_error(findings):
    headline = findings.headline
    metrics = headline.metrics | {"accuracy": replace(headline.metrics["accuracy"], value=0.9525)}
    better = replace(findings, headline=replace(headline, metrics=metrics))
    measured, *bounds = sections(better)["Error bounds"]
    assert metric_text("accuracy", 0.9525) == "95.2%"
    assert "error rate of 4.8%" in measured.text
    assert not any("at least" in bound.text for bound in bounds)
    assert "at least" in sections(findings)["Error bounds"][-1].text


def test_no_count_of_columns_includes_those_set_aside(findings):
    details = findings.details
    aside = ColumnVerdict("id", "identifier"), ColumnVerdict("same", "constant")
    untested = details.features[:2].assign(name=["id", "same"], type="identifier")
    features = pd.concat([details.features, untested])
    changed = with_details(findings, verdicts=(*details.verdicts, *aside), features=features)
    document = Analysis(changed, {})._document
    text = f"{document.subtitle} {document.figures[-1].value} {all_text(document)}"
    assert set(re.findall(r"(?:\d of|from all|rows and|Of(?: the)?) (\d)\b", text)) == {"3"}
    assert "2 more are set aside" in text


def test_one_set_of_columns_has_one_score(findings):
    details, names = findings.details, [step.name for step in findings.details.selected]
    quick = replace(details.curve[0], metrics=details.all_columns.metrics)
    verdicts = [replace(c, alone=quick) if c.name == names[0] else c for c in details.verdicts]
    rest = tuple(set(details.modelled) - {names[0]})
    without = replace(
        findings.headline.held_out, predictions=findings.headline.held_out.predictions[::-1]
    )
    added = Addition(rest, details.loss, None, None, without)
    found = sections(with_details(findings, verdicts=verdicts, additions=[added]))
    figures = {
        found["The essential columns"][0].rows[0][2],
        found["What single columns tell alone"][0].rows[0][1],
        found["What texts, images and sounds add"][0].rows[0][3],
    }
    assert figures == {metric_text("accuracy", without.metrics["accuracy"].value)}


def test_a_column_that_the_full_models_need_is_no_noise():
    assert ColumnVerdict("text", "noise").heeding(["text"]).verdict == "undecided"
    assert ColumnVerdict("text", "adds").heeding(["text"]).verdict == "essential"
    assert ColumnVerdict("other", "noise").heeding(["text"]).verdict == "noise"


def test_a_report_speaks_either_python_or_the_shell(findings):
    options = {"data": "table.csv", "target": "y"}
    assert not re.search(r"--[a-z]|infolens [a-z]", all_text(Analysis(findings, options)._document))
    findings = replace(findings, audit=Audit(), notes=())  # These were spelt for Python.
    with naming_flags():
        assert not re.search(r"`|il\.|Python", all_text(Analysis(findings, options)._document))


def test_a_verdict_that_the_p_value_does_not_suggest_says_so(findings):
    first, second, last = findings.details.verdicts
    verdicts = (first, replace(second, ground="noise"), replace(last, ground="adds-little"))
    features = findings.details.features.assign(q_value=[0, 0, 0.5])
    changed = with_details(findings, verdicts=verdicts, features=features, curve=())
    [table] = sections(changed)["A verdict on every column"]
    reasons = {row[2]: row[3] for row in table.rows}
    assert reasons["redundant"].startswith("not significant alone")
    assert reasons["noise"].startswith("significant alone")


@pytest.mark.parametrize("options", [{}, {"group": "person"}])
def test_a_column_of_groups_has_a_verdict(options):
    random, person = np.random.default_rng(0), np.arange(240) // 6
    a, y = random.normal(size=(2, 40))[:, person] + random.normal(size=(2, 240)) / 20
    table = {"person": [f"p{each}" for each in person], "a": a, "y": y}
    found = findings_of(table, effort="minimal", **options)
    [verdicts] = sections(found)["A verdict on every column"]
    assert [row[0] for row in verdicts.rows] == ["a", "person"]
    assert verdicts.rows[-1][1:3] == ("group", "set aside")


def test_the_advice_is_all_columns_where_the_essential_ones_lose(findings):
    losing = with_details(findings, loss=Estimate(0.002, 0.001, 0.003))
    assert Analysis(losing, {})._document.verdict.answers.input.startswith("All the columns, for")


def test_the_terminal_explains_its_marks(findings):
    text = " ".join(str(Analysis(findings, {})).split())
    assert re.search(r"≈\d", text)
    assert WHAT_AS_GOOD_MEANS in text


@pytest.mark.parametrize(
    ("spelling", "saved", "parts"),
    [
        (nullcontext, {}, ["analysis.issues", ".save(", ".predict("]),
        (naming_flags, {}, ["--issues", "--save-model", "infolens predict"]),
        (naming_flags, {"save_model": "my.model"}, ["--issues", "infolens predict my.model"]),
    ],
)
def test_the_command_does_all_that_the_next_step_says(findings, spelling, saved, parts):
    copies = DataWarning("repeated-rows", "Copies.", (), "Remove them.", undermines=False)
    copied = replace(findings, audit=Audit([copies], [Issue(2, "repeated-rows", 1, "")]))
    with spelling():
        answers = Analysis(copied, {"data": "table.csv", **saved})._document.verdict.answers
    assert re.search(".*".join(map(re.escape, parts)), answers.command.text, re.DOTALL)
    assert answers.command.text.count("infolens analyze") <= 1
