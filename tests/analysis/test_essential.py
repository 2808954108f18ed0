import json
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app
from infolens.columns.encoder import fit_encoder
from infolens.columns.typed import read_columns
from infolens.models.base import Training
from infolens.models.tabular import Blend
from infolens.targets.reading import make_target
from tests.analysed import findings_of


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    rng, rows = np.random.default_rng(0), 600
    x, left, right, noise, error = rng.normal(size=(5, rows))
    angry = rng.random(rows) < 0.5
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(2000, size=rows), "h")
    table = pd.DataFrame(
        {
            "x, first": x,
            "unit": "cm",
            "rough x": x + 1.2 * rng.normal(size=rows),
            "left": left > 0,
            "right": right > 0,
            "noise": noise,
            "when": when,
            "note": [
                f"order {i} was {('fine', 'late')[int(a)]} again" for i, a in enumerate(angry)
            ],
            "name": [f"Ann Lee{i}" for i in range(rows)],
            "share": rng.uniform(1, 1.2, rows),
            "y": x + 2 * (left * right > 0) + 2 * angry + 2 * (when.hour // 8 == 1) + error / 5,
        }
    )
    table.to_csv(path := tmp_path_factory.mktemp("essential") / "my table.csv", index=False)
    analysis = il.analyze(path, "y", weight="share", together=["x, first", "unit"], random_state=3)
    return analysis, json.loads(analysis.to_json())


def test_every_column_has_a_verdict_and_its_reason(analysed):
    analysis, result = analysed
    assert {f["name"]: (f["verdict"], f["because"]) for f in result["features"]} == {
        "x, first": ("essential", ["unit"]),
        "unit": ("essential", ["x, first"]),
        "left": ("essential", ["right"]),
        "right": ("essential", ["left"]),
        "when": ("essential", []),
        "note": ("essential", []),
        "rough x": ("redundant", ["x, first"]),
        "noise": ("noise", []),
        "name": ("set-aside", []),
    }
    assert "tells far more together with right" in analysis.to_html()


def test_the_parts_and_words_that_carry_a_column_are_named(analysed):
    features = {feature["name"]: feature for feature in analysed[1]["features"]}
    assert features["when"]["parts"][0]["name"] == "hour"
    assert set(features["note"]["words"][:2]) == {"fine", "late"}


def test_the_figures_agree(analysed):
    result = analysed[1]
    essential, last = result["essential"], result["gain_curve"][-1]
    assert last["columns"] == len(essential["columns"])
    assert (last["information"], last["metrics"]) == (
        essential["information"],
        essential["metrics"],
    )
    whole = result["held_out"]["all_columns"]["information"]
    corrected, bias = result["task"]["information"], result["task"]["selection_bias"]
    assert corrected + bias == pytest.approx(max(whole, essential["information"]))
    assert corrected > min(whole, essential["information"]) - 1e-9


def test_the_printed_command_writes_the_same_columns(analysed, tmp_path, monkeypatch):
    essential = analysed[1]["essential"]
    monkeypatch.chdir(tmp_path)
    printed = CliRunner().invoke(app, [*shlex.split(essential["command"])[1:], "--json"]).stdout
    assert [step["name"] for step in json.loads(printed)["selected"]] == essential["columns"]
    assert set(pd.read_csv("essential.csv")) == {*essential["columns"], "share", "y"}


def test_a_blanket_on_the_command_line(tmp_path):
    far, *noise = np.random.default_rng(0).normal(size=(3, 400))
    table = pd.DataFrame({"far": far, "near": far + noise[0], "y": far + noise[0] + noise[1]})
    table.to_csv(tmp_path / "t.csv", index=False)
    arguments = ["select", str(tmp_path / "t.csv"), "--method", "blanket", "--json"]
    result = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert [step["name"] for step in result["selected"]] == ["near"]


def test_the_linear_model_of_a_wide_table_is_that_of_all_its_columns(monkeypatch):
    monkeypatch.setattr("infolens.models.inputs._BLOCK_CELLS", 10_000)
    X = np.random.default_rng(0).normal(size=(40, 700))
    columns, y = read_columns(X), X[:30].sum(axis=1)
    whole = fit_encoder(columns.take_rows(np.arange(30))).standardised(columns).clip(-5, 5)
    model = Blend(members=("linear",)).fit(
        columns.take_rows(np.arange(30)), make_target(y), Training()
    )
    expected = Ridge(3).fit(whole[:30], y).predict(whole[30:])
    assert model.predict(columns)[30:, 0, 0] == pytest.approx(expected)


def test_each_of_several_labels_gets_its_column_also_forward_in_time():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)), columns=list("abc"))
    table = table.assign(day=np.arange(150) // 3, high_a=table["a"] > 0, high_b=table["b"] > 0)
    essential = json.loads(il.analyze(table, ["high_a", "high_b"], time="day").to_json())[
        "essential"
    ]
    assert set(essential["columns"]) == {"a", "b"}
    assert "--target high_a --target high_b --time day" in essential["command"]


@pytest.mark.parametrize(("role", "parts"), [("time", 3), ("group", 2)])
def test_a_fold_that_learns_from_one_period_or_group_still_chooses_its_columns(role, parts):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)), columns=list("abc"))
    table = table.assign(part=np.arange(150) % parts, y=table["c"] > 0)
    found = findings_of(table, **{role: "part"})
    assert [column.name for column in found.details.selected] == ["c"]
    assert found.details.agreement == (found.details.folds,)


def test_a_leak_leaves_its_set_in_the_command_that_drops_it():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=list("abc"))
    analysis = il.analyze(table.assign(y=table["a"] > 0), "y", together=["a", "b", "c"])
    command = json.loads(analysis.to_json())["essential"]["command"]
    assert "--drop a" in command
    assert "--together b,c" in command


def test_columns_may_be_named_by_slices_of_the_header():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=list("abc"))
    level = table["a"] + np.random.default_rng(1).normal(size=100) / 2
    table = table.assign(high=level > 0, very_high=level > 0.5)
    header = table.columns
    analysis = il.analyze(table, header[3:], together=header[:2], drop=header[2:3])
    essential = json.loads(analysis.to_json())["essential"]
    assert set(essential["columns"]) == {"a", "b"}
    assert "--drop c --together a,b" in essential["command"]
