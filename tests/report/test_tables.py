import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from infolens.analysis.tables.selection import SelectedColumn, TableSelection
from infolens.api.result import Analysis
from infolens.evaluation.intervals import Estimate
from infolens.report.page import page_html
from infolens.report.tables.selection import selection_document
from infolens.report.terminal import terminal_text
from tests.analysed import findings_of, json_of
from tests.json_keys import key_paths

SCRIPT, MATHS = "<script>alert(1)</script>", r"$\x$ [bold]"


@pytest.fixture(scope="module")
def findings():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 250))
    labels = np.where(a + b + noise / 3 > 0, "<img src=x>", "$y$")
    return findings_of({SCRIPT: a, MATHS: b, "y": labels})


def test_json_keeps_every_key_of_format_1_that_repeated_no_other(findings):
    result = json_of(Analysis(findings, {}))
    stored = json.loads((Path(__file__).parent / "table-format-1.json").read_text())
    gone = {"leaks", "error", "blind_error", "selected", "selected_columns"}
    assert {key for key in key_paths(stored) if not gone & {*key.split("/")}} <= key_paths(result)
    assert (result["format"], result["kind"], result["unit"]) == (2, "table", "bits")
    assert result["task"]["information"] == findings.information.value
    assert set(result["essential"]["columns"]) == {SCRIPT, MATHS}


def test_a_long_selection_is_cut_short_in_the_terminal():
    steps = tuple(SelectedColumn(f"gene{i}", 0.1) for i in range(501))
    selection = TableSelection(
        "t.csv", ("y",), "classification", 9, 600, "mi", "bits", steps, (), ()
    )
    text = terminal_text(selection_document(selection))
    assert "gene499" in text
    assert "gene500" not in text
    assert "lists all 501" in text


def test_names_stay_text_and_fano_is_no_floor(findings):
    document = Analysis(findings, {})._document
    text, page = terminal_text(document), page_html(document)
    assert SCRIPT in text
    assert MATHS in text
    assert "<script" not in page
    assert "<img src=x" not in page
    assert f"{MATHS}</text>" in page
    assert "$y$</text>" in page
    assert "no floor for better models" in page
    assert "Fano" not in text


def test_the_verdict_follows_the_evidence(findings):
    def verdict(low, accuracy_interval):
        metric = replace(findings.headline.metrics["accuracy"], interval=accuracy_interval)
        figures = {"information": Estimate(0.1 + low, low, 0.6), "metrics": {"accuracy": metric}}
        changed = replace(findings, headline=replace(findings.headline, **figures))
        return Analysis(changed, {})._document.verdict

    firm, wide, none = verdict(0.4, (0.9, 0.95)), verdict(0.4, (0.6, 0.99)), verdict(0, (0.5, 1))
    assert firm.headline.startswith("A model reaches an accuracy of ")
    assert "1.00 bits about each label, and the model supplies 0.50 of them" in firm.answers.term
    assert "is wide beside the lead" in wide.answers.trust
    assert none.headline == "Nothing learnable was found."
    assert [v.tone for v in (firm, wide, none)] == ["finding", "caution", "caution"]
