"""Each kind of page keeps its content on a phone and on paper. Images and budgets have theirs."""

import numpy as np
import pytest
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app
from tests.pictures import bars
from tests.report.conftest import PHONE, check_first_screen
from tests.surface import small_table


def test_a_table_with_a_warning(checked_page):
    X, y = small_table()
    X["a rather long name for a column of gaps"] = np.where(y == "low", np.nan, X["noise"])
    page = checked_page(il.analyze(X.assign(target=y), effort="quick").to_html())
    check_first_screen(page)
    assert page.locator("#answers .in-full dt").count() == 4
    page.set_viewport_size({"width": PHONE, "height": 800})
    assert page.locator("h1").bounding_box()["y"] < 300
    assert not page.locator(".fault p").first.is_visible()
    page.click(".fault summary")
    assert page.locator(".fault p").first.is_visible()


def test_a_projection(checked_page, tmp_path):
    X, y = small_table()
    X.assign(target=y).to_csv(table := tmp_path / "table.csv", index=False)
    arguments = ["project", str(table), "--plot", str(plot := tmp_path / "plot.html")]
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    page = checked_page(plot.read_text(encoding="utf-8"))
    assert page.locator("svg:visible").count() > 0
    check_first_screen(page)


@pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")
def test_a_search(checked_page, tmp_path):
    options = {"trials": 1, "representations": ["rgb", "dct"], "families": ["dense"], "n_jobs": 1}
    il.search_architectures(*bars(60, side=8), study=tmp_path / "study", **options)
    page = checked_page((tmp_path / "study" / "report.html").read_text(encoding="utf-8"))
    assert page.locator("table").count() > 0
    check_first_screen(page)
    assert "nats" not in page.locator("body").text_content()
