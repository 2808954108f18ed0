"""Tables with a column of photographs."""

import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import infolens as il
from infolens.analysis.tables.additions import Addition
from infolens.api.file_columns import with_files
from infolens.api.loading import ReadingOptions, load
from infolens.columns.repeats import repeated_rows
from infolens.columns.typed import read_columns
from infolens.core.errors import InfolensWarning, InputError
from infolens.kinds.contents import Cell
from infolens.kinds.image.kind import Image as ImageKind
from infolens.targets.reading import make_target
from tests.analysed import analysed, json_of


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The price is the sum of a column and of how red the front is. The back tells nothing."""
    root, rng = tmp_path_factory.mktemp("mixed") / "shop", np.random.default_rng(0)
    (root / "photos").mkdir(parents=True)
    size, red = rng.uniform(0, 100, (2, 120))
    frame = pd.DataFrame({"size": size, "price": size + red + rng.normal(0, 3, 120)})
    for side, reds in ("front", red), ("back", rng.permutation(red)):
        frame[side] = [f"photos/{side}{row}.png" for row in range(120)]
        for name, shade in zip(frame[side], reds, strict=True):
            pixels = rng.uniform(0, 150, (16, 16, 3)) + np.array([shade, 0, 0])
            Image.fromarray(pixels.astype(np.uint8)).save(root / name)
    frame.loc[0, "back"], frame.loc[1, "back"] = None, "photos/gone.png"
    frame.to_csv(root / "shop.csv", index=False)
    return root


@pytest.fixture(scope="module")
def analysis(shop, tiny_backbone):
    return analysed(shop / "shop.csv", "price", backbones=tiny_backbone)


def test_each_photograph_is_one_column_with_a_verdict_and_what_it_adds(analysis):
    result = json_of(analysis)
    verdicts = {feature["name"]: feature["verdict"] for feature in result["features"]}
    assert verdicts == {"size": "essential", "front": "essential", "back": "noise"}
    adds = {tuple(each["columns"]): each["interval"] for each in result["additions"]}
    assert adds["front",][0] > 1
    assert adds["back",][0] < 0.05
    assert result["task"]["samples"] == 120
    assert "photos/gone.png: skipped: no one file has that name" in map(str, analysis.notes)


def test_a_photograph_that_tells_nothing_leaves_the_figure_of_the_columns(shop):
    table = pd.read_csv(shop / "shop.csv").drop(columns="front")[2:]
    table["back"] = [str(shop / name) for name in table["back"]]
    both, alone = analysed(table, "price", backbones="none"), analysed(table, "price", drop="back")
    error = pytest.approx(alone.metrics["mae"]["value"], rel=0.005)
    assert both.metrics["mae"]["value"] == error
    assert both._findings.details.essential.metrics["mae"].value == error


def test_the_saved_model_finds_the_files_of_a_new_table(analysis, shop, tmp_path, monkeypatch):
    analysis.model.save(tmp_path / "model")
    model, frame = il.load_model(tmp_path / "model"), pd.read_csv(shop / "shop.csv")
    shutil.copytree(shop / "photos", tmp_path / "new" / "photos")
    new = frame[2:7].drop(columns="price")
    new.assign(front=[*new["front"][:4], "lost.png"]).to_csv(tmp_path / "new/rows.csv", index=False)
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "new")
    monkeypatch.chdir(shop)
    expected = model.predict(new)
    np.testing.assert_allclose(expected, frame["price"][2:7], atol=15)
    for source in tmp_path / "new/rows.csv", tmp_path / "new", archive:
        with pytest.warns(InfolensWarning, match="lost.png"):
            np.testing.assert_allclose(model.predict(source), [*expected[:4], np.nan])


def test_a_folder_tells_of_its_other_columns_and_of_the_command_that_uses_them(shop):
    options = {"families": ["linear"], "representations": ["rgb"], "effort": "minimal"}
    result = json_of(analysed(shop, "price", **options))
    others = result["other_columns"]
    assert others["columns"] == ["size"]
    assert 0.3 < others["metrics"]["r2"]["value"] < 0.6  # It has half of the variance.
    assert shlex.split(others["command"])[-4:] == ["--sheet", "shop.csv", "--target", "price"]
    reading = ReadingOptions(sheet="shop.csv")
    table = with_files(load(shop, target="price", reading=reading), shop, reading)
    assert table.kinds == {"front": "image", "back": "image"}


def test_rows_with_one_label_and_unlike_photographs_are_no_copies():
    kind, prices = ImageKind(), np.random.default_rng(0).normal(size=100).repeat(2)
    cells = pd.DataFrame({"photo": [Cell(f"{row}.png", kind, {}, None, b"") for row in range(200)]})
    assert repeated_rows(read_columns(cells), make_target(prices)) is None


def test_paths_that_lead_nowhere_are_told_of_or_refused(shop, tmp_path):
    moved = shutil.copy(shop / "shop.csv", tmp_path)

    def loaded(**options):
        return with_files(load(moved, target="price", **options), moved, ReadingOptions())

    assert not loaded().contents
    assert [note.subject for note in loaded().notes if note.kind == "missing-files"] == [
        "front",
        "back",
    ]
    with pytest.raises(InputError, match="names no image that is there"):
        loaded(kinds="front=image")


def test_a_photograph_that_full_models_gain_nothing_by_is_not_essential(shop, monkeypatch):
    monkeypatch.setattr(Addition, "is_outdone_by", lambda *_: False)
    result = json_of(analysed(shop / "shop.csv", "price", backbones="none"))
    assert result["essential"]["columns"] == ["size"]
    assert [set(each["columns"]) for each in result["additions"]] == [{"front", "back"}]
