import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import infolens as il
from infolens.core.findings import Audit, Question
from infolens.core.state import stored
from infolens.kinds.base import Features, Kind
from infolens.kinds.registry import KINDS


@stored("point-kind")
@dataclass(frozen=True)
class Point(Kind):
    """Cells such as "3;4"."""

    name = "point"

    @classmethod
    def recognise(cls, cells):
        return cls() if cells.astype(str).str.fullmatch(r"-?\d+;-?\d+").all() else None

    def extract(self, cells):
        points = np.array([cell.split(";") for cell in cells], float).reshape(-1, 2)
        return Features({"coordinates": points, "norm": np.hypot(*points.T)})

    def check(self, cells, target, groups, random_state):
        return Audit(questions=[Question("column", f"Is {cells.name} in metres?")])


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x, y = rng.integers(-500, 500, size=(2, 200))
    places = [f"{a};{b}" for a, b in zip(x, y, strict=True)]
    return pd.DataFrame(
        {"place": places, "noise": rng.normal(size=200), "far": np.hypot(x, y) > 400}
    )


def analysed(table):
    return json.loads(il.analyze(table, "far").to_json())


def test_without_its_kind_a_column_teaches_nothing(table):
    assert analysed(table)["task"]["information"] < 0.05


def test_one_entry_gets_a_new_kind_modelled_selected_and_checked(table, monkeypatch):
    monkeypatch.setitem(KINDS, "point", Point)
    result = analysed(table)
    assert result["task"]["information"] > 0.7
    verdicts = {feature["name"]: feature["verdict"] for feature in result["features"]}
    assert verdicts == {"place": "essential", "noise": "noise"}
    assert "Is place in metres?" in str(result)


def test_a_new_kind_gets_a_page_a_saved_model_and_predictions(table, monkeypatch, tmp_path):
    monkeypatch.setitem(KINDS, "point", Point)
    analysis = il.analyze(table.assign(far=table["far"] ^ (table.index < 3)), "far")
    assert "place: " in analysis.to_html()  # the preview of a hard example
    analysis.model.save(tmp_path / "model")
    new = pd.DataFrame({"place": ["3;4", "-450;450"], "noise": 0})
    assert il.load_model(tmp_path / "model").predict(new).tolist() == [False, True]
