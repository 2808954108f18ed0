"""No two figures of a report contradict each other."""

import re
from dataclasses import replace

import numpy as np
import pytest

from infolens.api.result import Analysis
from infolens.core.findings import Audit
from infolens.core.options import naming_flags
from infolens.evaluation.intervals import Estimate
from infolens.evaluation.metrics import made_worse
from infolens.report.document import Code, Paragraph, TextTable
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
    lucky = int(re.search(r"takes (\d+) of the right", confusion.caption)[1])
    assert (right - lucky) / ROWS == pytest.approx(findings.headline.metrics["accuracy"].value)


def test_a_member_without_weight_is_not_listed(findings):
    first = findings.details.members[0]
    members = [replace(first, weight=weight) for weight in (0.6, 0.397, 0.003)]
    changed = replace(findings, details=replace(findings.details, members=members))
    [table] = sections(changed)["The models in the blend"]
    assert [row[1] for row in table.rows] == ["60%", "40%"]


def test_only_firm_misses_are_worth_a_look(findings):
    shown, examples = findings.diagnosis.shown, findings.diagnosis.examples
    firm = examples[(examples["information"] < -3) | examples["suspect"]]
    assert shown["example"].tolist() == firm["example"].tolist()
    assert (examples["label"] != examples["predicted"]).sum() > 2 * len(shown)


def test_a_report_speaks_either_python_or_the_shell(findings):
    options = {"data": "table.csv", "target": "y"}
    assert not re.search(r"--[a-z]|infolens [a-z]", all_text(Analysis(findings, options)._document))
    findings = replace(findings, audit=Audit(), notes=())  # These were spelt for Python.
    with naming_flags():
        assert not re.search(r"`|il\.|Python", all_text(Analysis(findings, options)._document))
