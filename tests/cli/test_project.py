import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from infolens.cli.app import app
from tests.projection.reference import shifted_classes


@pytest.fixture
def table(tmp_path):
    X, y = shifted_classes(80, 2)
    frame = pd.DataFrame(
        {
            "name": [f"person {row}" for row in range(80)],
            "height": X[:, 0],
            "age": np.where(np.arange(80) % 7, X[:, 1], np.nan),
            "town": np.resize(["north", "south", "east"], 80),
            "kind": np.where(y, "$x$", "<script>"),
        }
    )
    frame.loc[3, "kind"] = None
    frame.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def project(*arguments):
    return CliRunner().invoke(app, ["project", *map(str, arguments)])


def test_a_mixed_table_gives_features_a_plot_and_notes(table, tmp_path):
    result = project(table, "--target", "Kind", "--out", tmp_path / "out.csv", "--json")
    written, report = pd.read_csv(tmp_path / "out.csv"), json.loads(result.stdout)
    assert list(written) == ["feature_1", "feature_2", "kind"]
    assert list(written["kind"]) == list(pd.read_csv(table)["kind"].dropna())
    assert abs(written["feature_1"].corr(written["kind"] == "$x$")) > 0.8
    assert report["held_out"]["score"] > 0.8 > report["held_out"]["baseline"]
    assert abs(report["features"][0]["correlations"]["height"]) > 0.9
    assert {note["subject"] for note in report["notes"]} == {"kind", "name", "age", "town"}
    with Image.open(tmp_path / "out-plot.png") as plot:
        assert plot.format == "PNG"


def test_beta_adds_the_information_plane_and_names_stay_text(table, tmp_path):
    page = tmp_path / "view.html"
    result = project(table, "--target", "kind", "--dims", 1, "--beta", 8, "--plot", page)
    assert "Relevance" in result.stdout
    assert "not clearly better" not in result.stdout
    assert all(text in page.read_text() for text in ("Information plane", "$x$", "&lt;script&gt;"))


def test_a_numeric_target_is_scored_by_r2_and_noise_is_not_passed_off(table, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 15))).add_prefix("c")
    frame.to_csv(table, index=False)
    result = project(table, "--target", "c0", "--plot", tmp_path / "view.svg")
    assert "R²" in result.stdout
    assert "not clearly better than the baseline" in result.stdout


def test_memorised_labels_are_pointed_out(table):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 40))).add_prefix("c")
    frame.assign(kind=np.resize(["a", "b"], 120)).to_csv(table, index=False)
    assert "Overfitting The plot and the written features look better" in " ".join(
        project(table, "--target", "kind").stdout.split()
    )


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--dims", "30", "--dims"),
        ("--mapping", "deep", "linear, rbf"),
        ("--plot", "view.bmp", ".png"),
        ("--out", "people.csv", "never overwritten"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(table, monkeypatch, flag, value, message):
    monkeypatch.chdir(table.parent)
    result = project(table, "--target", "kind", flag, value)
    assert result.exit_code == 2
    assert message in result.stderr
    assert list(table.parent.iterdir()) == [table]


def test_a_table_too_small_for_the_held_out_check_is_refused(tmp_path):
    (tmp_path / "few.csv").write_text("a,b,y\n0.1,1.5,0.3\n0.7,0.2,1.1\n1.9,0.8,0.6\n1.2,2.4,1.7\n")
    result = project(tmp_path / "few.csv", "--target", "y")
    assert result.exit_code == 2
    assert "4 rows leave too few" in result.stderr


def test_the_check_keeps_patients_whole_and_every_row_is_written(table, tmp_path):
    rng, patients = np.random.default_rng(0), np.arange(240) // 6
    frame = pd.DataFrame(rng.normal(size=(40, 2))[patients], columns=["height", "weight"])
    frame = frame.assign(patient=patients, ill=patients % 2, pulse=rng.random(240))
    frame.to_csv(table, index=False)
    result = project(table, "--target", "ill", "--out", tmp_path / "out.csv")
    assert "(grouped split)" in " ".join(result.stdout.split())
    assert "patient" not in result.stdout
    assert len(pd.read_csv(tmp_path / "out.csv")) == 240


def test_a_column_that_gives_the_target_away_is_named(table):
    frame = pd.read_csv(table).dropna(subset="kind")
    frame.assign(refund=frame["kind"] == "$x$").to_csv(table, index=False)
    assert "The target all but follows from refund." in project(table, "--target", "kind").stdout
