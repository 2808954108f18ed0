import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app
from tests.models.stored import FOLDER, houses
from tests.search.studies import pictures

IMAGES, NAMES = pictures(6, side=8)
STUDY = Path(__file__).parents[1] / "search" / "study-format-1"


def run(*arguments):
    return CliRunner().invoke(app, ["predict", *map(str, arguments)], catch_exceptions=False)


def printed(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def write_images(folder, names):
    for pixels, name in zip(IMAGES, names, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)
    return folder


@pytest.mark.parametrize("layout", ["flat", "classes", "zip", "npz"])
def test_images_are_read_in_any_layout(layout, tmp_path):
    names = [f"{n}.png" if layout == "flat" else f"{n // 3}/{n}.png" for n in range(6)]
    data = write_images(tmp_path / "new", names)
    if layout == "zip":
        data = shutil.make_archive(data, "zip", data)
    if layout == "npz":
        np.savez(data := tmp_path / "new.npz", images=IMAGES)
        names = list(range(1, 7))
    found, model = printed(FOLDER / "images.model", data), il.load_model(FOLDER / "images.model")
    assert list(found.columns) == ["example", "predicted", "p_blue", "p_green", "p_red"]
    assert found.example.tolist() == names
    assert found.predicted.tolist() == NAMES.tolist()
    np.testing.assert_allclose(found.iloc[:, 2:], model.predict_proba(IMAGES), atol=1e-6)


def test_an_unreadable_image_keeps_its_row(tmp_path):
    folder = write_images(tmp_path, [f"{n}.png" for n in range(6)])
    (folder / "2.png").write_text("cut short")
    result = run(FOLDER / "images.model", folder)
    assert result.stdout.splitlines()[3] == "2.png,,,,"
    assert "2.png: has no prediction" in result.stderr
    with pytest.warns(il.InfolensWarning, match=r"2\.png"):
        found = il.load_model(FOLDER / "images.model").predict(folder)
    assert found.tolist() == [*NAMES[:2], None, *NAMES[3:]]


def test_a_study_predicts_one_file_as_its_saved_model_does(tmp_path):
    file = write_images(tmp_path, [f"{n}.png" for n in range(6)]) / "1.png"
    il.load_model(STUDY).save(tmp_path / "best")
    assert printed(STUDY, file).equals(printed(tmp_path / "best", file))
    assert il.load_model(tmp_path / "best").test_loss == il.load_model(STUDY).test_loss


def test_numbers_come_with_an_interval_and_columns_match_by_name(tmp_path):
    new = houses(5, seed=1)
    new.iloc[:, ::-1].assign(extra=1).to_csv(tmp_path / "new.csv", index=False, sep=";")
    run(FOLDER / "table.model", tmp_path / "new.csv", "--out", tmp_path / "out.parquet")
    found, model = pd.read_parquet(tmp_path / "out.parquet"), il.load_model(FOLDER / "table.model")
    assert list(found.columns) == ["example", "predicted", "low", "high"]
    expected = [range(1, 6), model.predict(new), *model.predict_interval(new)]
    np.testing.assert_allclose(found.to_numpy().T, expected)


def test_neither_the_model_nor_the_data_is_overwritten(tmp_path):
    model, data = shutil.copy(FOLDER / "table.model", tmp_path / "model.csv"), tmp_path / "new.csv"
    houses(5).to_csv(data, index=False)
    for out in (model, data):
        before, result = out.read_bytes(), run(model, data, "--out", out)
        assert (result.exit_code, out.read_bytes()) == (2, before)
        assert "never overwritten" in result.stderr


def test_data_of_the_other_kind_is_refused(tmp_path):
    houses(5).to_csv(tmp_path / "new.csv", index=False)
    folder = write_images(tmp_path / "new", [f"{n}.png" for n in range(6)])
    assert "trained on images" in run(FOLDER / "images.model", tmp_path / "new.csv").stderr
    assert "trained on a table" in run(FOLDER / "table.model", folder).stderr


def test_a_report_points_to_the_model_that_was_just_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b, error = np.random.default_rng(0).normal(size=(3, 300))
    pd.DataFrame({"a": a, "b": b, "y": a + b + error}).to_csv("rows.csv", index=False)
    arguments = ["rows.csv", "--target", "y", "--effort", "quick", "--save-model", "my.model"]
    report = CliRunner().invoke(app, ["analyze", *arguments], catch_exceptions=False).stdout
    assert "Predict with the saved model" in report
    assert "infolens predict my.model NEW_DATA" in report
    assert "--save-model" not in report
