import json
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import infolens as il
from infolens.cli.app import app
from infolens.core import extras
from tests.pictures import bars, write_class_folders

IMAGES, LABELS = bars()
FEW = ["--representation", "rgb", "--representation", "shuffle", "--family", "conv"]


def run(*arguments):
    return CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False)


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_class_folders(tmp_path_factory.mktemp("bars"), IMAGES, LABELS)


def test_the_json_keeps_its_contract_and_the_files_are_written(folder, tmp_path):
    page, hard = tmp_path / "report.html", tmp_path / "hard.csv"
    result = run(
        folder, *FEW, "--effort", "quick", "--json", "--out", page, "--hard-examples", hard
    )
    found = strict(result.stdout)
    assert (found["format"], found["kind"], found["unit"]) == (2, "images", "bits")
    task, (best, other) = found["task"], found["representations"]
    assert (task["type"], task["samples"], task["classes"]) == ("classification", 240, 2)
    assert best["interval"][0] < task["information"] <= task["target_entropy"] == 1
    assert [best[key] for key in ("name", "family", "rank")] == ["rgb", "conv", 1]
    assert other["interval"][0] <= other["information"] <= other["interval"][1]
    assert best["omi"] == pytest.approx(best["omi_information"] / best["omi_entropy"])
    assert {"size", "split"} <= {note["subject"] for note in found["notes"]}
    assert "note: size: 12x12" in result.stderr
    assert "Keep the plain pixels" in page.read_text(encoding="utf-8")
    examples = pd.read_csv(hard)
    assert len(examples) == 240
    assert examples["information"].is_monotonic_increasing
    assert (examples["example"].str.split("/").str[0] == examples["label"]).all()


def test_the_terminal_report_has_the_advice_and_then_the_tables(folder):
    text = run(folder, *FEW, "--effort", "minimal").stdout
    assert text.index("Keep the plain pixels") < text.index("shuffle")


@pytest.mark.parametrize("score", ["usable", "omi"])
@pytest.mark.parametrize("numeric", [False, True])
def test_shuffled_labels_give_nothing_learnable(score, numeric, tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.normal(size=240) if numeric else rng.permutation(LABELS)
    np.savez(tmp_path / "shuffled.npz", images=IMAGES, labels=labels)
    options = [*FEW, "--family", "dense", "--score", score, "--effort", "minimal", "--json"]
    found = strict(run(tmp_path / "shuffled.npz", *options).stdout)
    assert found["verdict"].startswith("Nothing learnable was found.")
    assert max(row["information"] for row in found["representations"]) < 0.08
    assert max(row["omi"] for row in found["representations"]) < 0.001


def test_without_torch_omi_ranks_and_a_note_tells_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    result = run("--example", "digits", "--max-samples", 300, *FEW)
    assert result.exit_code == 0
    assert "H(x)" in result.stdout
    assert "no model was trained" in result.stdout
    assert result.stderr.count('pip install ".[torch]"') == 1
    refused = run("--example", "digits", "--hard-examples", tmp_path / "hard.csv")
    assert refused.exit_code == 2
    assert 'pip install ".[torch]"' in refused.stderr


def test_without_torch_the_saved_model_of_images_is_linear(monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    tinted = IMAGES // 2
    tinted[np.asarray(LABELS) == LABELS[0], ..., 0] += 100
    np.savez(tmp_path / "set.npz", images=tinted, labels=LABELS)
    model = tmp_path / "kept.model"
    result = run(tmp_path / "set.npz", "--representation", "rgb", "--save-model", model)
    assert "A model reaches an accuracy" in result.stdout
    assert 'pip install ".[torch]"' in result.stderr
    assert (il.load_model(model).predict(tinted) == LABELS).mean() > 0.9


def test_the_users_own_code_is_found_and_its_report_outlives_a_failure_to_save(
    folder, tmp_path, monkeypatch
):
    (tmp_path / "my_models.py").write_text(
        "from torch import nn\n"
        "def tiny(shape, outputs):\n"
        "    return nn.Sequential(nn.Conv2d(shape[0], outputs, 3), nn.AdaptiveMaxPool2d(1),"
        " nn.Flatten())\n"
        "def green(images):\n"
        "    return images[..., 1]\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    own = ["--family", "my_models:tiny", "--representation", "my_models:green"]
    result = run(folder, *own, "--json", "--save-model", "own.model")
    assert result.exit_code == 2
    assert "cannot be saved" in result.stderr
    (row,) = strict(result.stdout)["representations"]
    assert (row["family"], row["name"]) == ("my_models:tiny", "my_models:green")
    assert "no attribute 'huge'" in run(folder, "--family", "my_models:huge").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "data set or an example"),
        (["absent"], "absent"),
        (["--example", "lane"], "Did you mean 'lanes'"),
        (["--example", "digits", "--target", "x"], "--target cannot be set"),
        (["--example", "diabetes", "--family", "conv"], "--family cannot be set for a table"),
        (["--example", "digits", "--representation", "ycbcr"], "the images are grey"),
        (["--example", "digits", "--out", "absent/report.html"], "no folder"),
        (["--example", "digits", "--score", "omi", "--hard-examples", "hard.csv"], "--score omi"),
        (["--example", "digits", "--score", "omi", "--save-model", "m"], "none is saved"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("rows", "message"),
    [(slice(0), "no images"), (slice(0, 80, 2), "one class"), (slice(6), "Too few images")],
)
def test_too_little_data_is_refused(rows, message, tmp_path):
    result = run(write_class_folders(tmp_path, IMAGES[rows], LABELS[rows]))
    assert result.exit_code == 2
    assert message in result.stderr


def test_head_pose_is_two_targets_grouped_by_person(public_data):
    poses = ["--target", "pan", "--target", "tilt", "--group", "person", "--size", 16]
    options = [*poses, "--max-samples", 300, "--representation", "rgb", "--family", "dense"]
    task = strict(run(public_data / "headpose.zip", *options, "--json").stdout)["task"]
    assert (task["type"], task["targets"]) == ("regression", ["pan", "tilt"])
    assert task["learnable"]


def test_a_tables_hard_examples_point_at_the_row_with_the_wrong_label(tmp_path):
    height = np.random.default_rng(0).normal(size=200)
    table = pd.DataFrame({"height": height, "size": np.where(height > 0, "=tall", "short")})
    table.loc[height.argmax(), "size"] = "short"
    table.loc[0, "size"] = None
    table.to_csv(tmp_path / "people.csv", index=False)
    options = ["--target", "size", "--json", "--hard-examples", tmp_path / "hard.xlsx"]
    found = strict(run(tmp_path / "people.csv", *options).stdout)
    examples = pd.read_excel(tmp_path / "hard.xlsx", engine="openpyxl")
    assert len(examples) == 199
    assert examples.iloc[0, :3].tolist() == [height.argmax() + 1, "short", "=tall"]
    assert examples["information"].mean() == pytest.approx(found["task"]["information"], abs=0.01)
    curve = found["learning_curve"]
    assert curve["online_code_length"] < 0.6 * curve["blind_code_length"]
