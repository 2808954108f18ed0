from dataclasses import replace

import numpy as np
import pytest

from infolens.api.result import Analysis
from infolens.core.findings import Audit, DataWarning, Question
from infolens.report.findings import WARNING_TITLES, audit_findings
from tests.analysed import findings_of
from tests.report.conftest import check_first_screen, check_next_step_shows

WARNINGS = [
    DataWarning("near-duplicates", "6 of 90 rows are copies. For example, 7.", (), "Cut.", False),
    DataWarning("leak", "The column called No. of: x gives y away: 97%.", ("No. of: x",), "Drop."),
    DataWarning(
        "near-duplicates", "3 test rows repeat others, so they flatter.", (), "Cut.", False
    ),
    DataWarning("drift", "By day, later rows differ, which folds hide.", ("day",), "Wait.", False),
    DataWarning("shift", "The test rows differ a great deal.", (), "Label them.", False),
]


@pytest.fixture(scope="module")
def findings():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 250))
    return findings_of({"a": a, "b": b, "y": np.where(a + b + noise / 3 > 0, "up", "down")})


def test_each_kind_has_one_line_with_all_its_text_behind_it():
    leak, copies, *_ = lines = audit_findings(Audit(WARNINGS))
    assert [line.level for line in lines] == ["fault", "warning", "warning", "warning"]
    assert leak.line == "The column called No. of: x gives y away."
    assert copies.line == "6 of 90 rows are copies. 3 test rows repeat others."
    assert copies.details == [WARNINGS[0].message, WARNINGS[2].message, "What to do: Cut."]


def test_four_warnings_leave_room_for_the_next_step(findings, checked_page):
    options = {"data": "table.csv", "target": "y"}
    page = checked_page(Analysis(replace(findings, audit=Audit(WARNINGS)), options).to_html())
    assert page.locator("header code").count() == 1
    check_first_screen(page)


def test_the_least_grave_findings_share_a_line_and_the_next_step_stays_in_sight(
    findings, checked_page
):
    message = "Some rows of " + " and of ".join(["a_column_with_a_very_long_name"] * 4) + " differ."
    warnings = [DataWarning(kind, message, (), "Mend it.", False) for kind in WARNING_TITLES]
    audit = Audit(warnings, questions=[Question("groups", "In batches?", (), True)])
    analysis = Analysis(replace(findings, audit=audit), {})
    page = checked_page(analysis.to_html())
    shown = page.locator(".finding b:visible").all_inner_texts()
    assert shown[-2:] == ["Open question", "More findings"]
    assert len(page.inner_text("header").split()) < 135
    check_next_step_shows(page)
    page.click("text=More findings")
    assert set(page.locator(".finding b:visible").all_inner_texts()) > {*WARNING_TITLES.values()}
    assert all(f"Warning. {title}" in str(analysis) for title in WARNING_TITLES.values())


@pytest.mark.parametrize(
    ("question", "ending"),
    [
        (Question("known-later", "Known?", ("a",), True), "a is known at the time of predicting."),
        (
            Question("known-later", "Known?", ("a", "b"), True),
            "columns are known at the time of predicting.",
        ),
        (Question("groups", "They differ. In batches? Say so.", (), True), "on an open question."),
        (Question("known-later", "Known?", ("a", "b")), "%."),
    ],
)
def test_the_headline_says_if_it_hangs_on_a_question(findings, question, ending):
    analysis = Analysis(replace(findings, audit=Audit(questions=[question])), {})
    summary = analysis._document.verdict.summary
    assert summary.headline.endswith(ending)
    assert summary.conditional == question.decisive
