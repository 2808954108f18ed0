import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from infolens.analysis.tables.analysis import analyze_table
from infolens.analysis.tables.findings import Usable
from infolens.analysis.tables.selection import SelectedColumn, TableSelection
from infolens.data.tables.reading import table_from_frame
from infolens.evaluation.intervals import Estimate
from infolens.report.page import page_html
from infolens.report.strict_json import json_text
from infolens.report.tables.document import selection_document, table_document
from infolens.report.tables.json import table_json
from infolens.report.terminal import terminal_text
from tests.json_keys import key_paths

SCRIPT, MATHS = "<script>alert(1)</script>", r"$\x$ [bold]"


@pytest.fixture(scope="module")
def findings():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 250))
    labels = np.where(a + b + noise / 3 > 0, "<img src=x>", "$y$")
    return analyze_table(
        table_from_frame(pd.DataFrame({SCRIPT: a, MATHS: b, "y": labels}), "t.csv")
    )


def test_json_keeps_every_key_of_format_1(findings):
    result = json.loads(json_text(table_json(findings)))
    stored = json.loads((Path(__file__).parent / "table-format-1.json").read_text())
    assert key_paths(stored) <= key_paths(result)
    assert (result["format"], result["kind"], result["unit"]) == (1, "table", "bits")
    assert result["task"]["information"] == findings.best.information.value
    assert {step["name"] for step in result["selected"]} == {SCRIPT, MATHS}


def test_the_manual_lists_every_json_key(findings):
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "tables.md").read_text().partition("## JSON")[2]
    manual += (docs / "formats.md").read_text() + (docs / "targets.md").read_text()
    names = {name for key in key_paths(table_json(findings)) for name in key.split("/")[1:]}
    assert {name for name in names if f"`{name}`" not in manual} == set()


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
    document = table_document(findings)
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
    def verdict(*estimate, **changes):
        usable = Usable(Estimate(*estimate), 0.1, findings.best.metrics)
        changed = replace(findings, all_columns=usable, selected_columns=usable, **changes)
        return table_document(changed).verdict

    firm, wide, none = verdict(0.5, 0.45, 0.55), verdict(0.5, 0.2, 0.8), verdict(0.1, 0, 0.3)
    assert firm.headline.startswith("A model predicts y with an accuracy of ")
    assert "1.00 bits about each label, and the model supplies 0.50 of them" in firm.answers.term
    assert "leave much in doubt" in wide.answers.trust
    assert not firm.answers.trust
    assert "no clear information" in none.headline
    assert [v.tone for v in (firm, wide, none)] == ["finding", "caution", "caution"]
