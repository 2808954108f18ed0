"""Pretrained backbones in `analyze`. The tiny one is random, but it still tells colours apart."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

import infolens as il
from infolens.analysis.images import backbone_choice
from infolens.analysis.images.effort import race_plan
from infolens.cli.app import app
from infolens.studies.ranking.problems import problem_from_arrays
from tests.backbones.tiny import save_resnet
from tests.pictures import write_class_folders

QUICK = {"representations": ["rgb"], "families": ["linear"], "effort": "quick"}


def stripes(count=90):
    """Each class has one colour, in stripes that are too fine to be seen at 4 pixels a side."""
    rng = np.random.default_rng(0)
    labels = np.arange(count) % 3
    images = rng.integers(100, 156, (count, 16, 16, 3))
    for image, label in zip(images, labels, strict=True):
        image[rng.integers(2) :: 2, :, label] += 90
        image[..., label] -= 45
    return images.astype(np.uint8), labels


def test_backbones_see_the_originals_and_the_best_model_is_the_headline(tiny_backbone, tmp_path):
    other, heard = str(save_resnet(tmp_path, seed=1, size=20)), []
    analysis = il.analyze(
        *stripes(),
        size=4,
        backbones=[other, tiny_backbone],
        progress=lambda stage, done, total, detail="": heard.append(f"{stage} {detail}"),
        **QUICK,
    )
    found = json.loads(analysis.to_json())
    rows = {(row["name"], row["mode"], row["size"]): row for row in found["backbones"]}
    assert list(rows) == [
        (tiny_backbone, "frozen", 16),
        (other, "frozen", 20),
        (f"{tiny_backbone} + {other}", "frozen", 20),
        (tiny_backbone, "tuned", 16),
    ]
    best = max(rows.values(), key=lambda row: row["information"])
    assert found["task"]["model"].startswith(f"{best['name']}, ")
    assert found["task"]["metrics"]["accuracy"]["value"] == best["metrics"]["accuracy"]["value"]
    assert 1.4 < found["task"]["information"] <= best["information"]
    assert found["representations"][0]["information"] < 0.3
    assert found["verdict"].startswith("A model reaches an accuracy of 100.0%")
    assert found["learning_curve"]["model"].endswith("frozen")
    assert len(analysis.examples) == 90
    size, frozen, trained = (str(n) for n in analysis.notes if n.kind in ("size", "split"))
    assert size.startswith("size, only for training from scratch: ")
    assert frozen == "split, for frozen backbones: cross-validation in 5 folds"
    assert trained.startswith("split, only for training from scratch")
    early = next(at for at, line in enumerate(heard) if "So far, as a first estimate" in line)
    assert not any(other in line or "Training" in line for line in heard[:early])


@pytest.mark.parametrize("kind", ["classes", "pair", "numbers", "labels"])
def test_the_kept_model_does_on_new_images_what_the_headline_says(kind, tiny_backbone, tmp_path):
    images, classes = stripes(450)
    rng, groups = np.random.default_rng(1), np.arange(150) // 5
    noisy = np.where(rng.random(450) < 0.2, rng.integers(3, size=450), classes)
    labels = {
        "classes": noisy,
        "pair": noisy == 0,
        "numbers": 10 * classes + rng.normal(size=450),
        "labels": np.column_stack([noisy == 0, noisy < 2]) * 1,
    }[kind]
    options = QUICK | {"group": groups, "size": 4, "backbones": tiny_backbone}
    analysis = il.analyze(images[:150], labels[:150], **options)
    analysis.model.save(tmp_path / "model")
    predicted = il.load_model(tmp_path / "model").predict(images[150:])
    name = "mae" if kind == "numbers" else "accuracy"
    scores = abs(predicted - labels[150:]) if kind == "numbers" else predicted == labels[150:]
    low, high = analysis.metrics[name]["interval"]
    margin = 2 * scores.std() / 300**0.5
    assert low - margin < scores.mean() < high + margin
    assert not low < analysis.metrics[name]["blind"] < high


def test_a_fine_tuned_model_learns_and_gives_probabilities(tiny_backbone):
    images, labels = stripes()
    model = il.fit_image_model(images[:60], labels[:60], backbones=tiny_backbone, tuned=True)
    assert model.predict(images[60:]).tolist() == labels[60:].tolist()
    np.testing.assert_allclose(model.predict_proba(images[60:]).sum(axis=1), 1, rtol=1e-5)


def test_hard_examples_cover_the_images_beyond_the_sample(tiny_backbone, tmp_path):
    images, labels = stripes()
    labels[7] = 0
    folder = write_class_folders(tmp_path / "set", images, [f"class {n}" for n in labels])
    sampled = il.load_images(folder, max_samples=45).files
    broken = next(f for f in folder.glob("class 2/*") if f"class 2/{f.name}" not in sampled)
    broken.write_text("no image")
    analysis = il.analyze(
        folder, max_samples=45, hard_examples=True, backbones=tiny_backbone, **QUICK
    )
    assert analysis.examples["example"].nunique() == len(analysis.examples) == 89
    assert analysis.examples["example"][0] == "class 0/7.png"
    assert any(broken.name in str(note) for note in analysis.notes)


def test_shuffled_labels_give_nothing(tiny_backbone):
    images, labels = stripes()
    shuffled = np.random.default_rng(0).permutation(labels)
    options = QUICK | {"backbones": tiny_backbone, "effort": None}
    found = json.loads(il.analyze(images, shuffled, **options).to_json())
    assert not found["task"]["learnable"]
    assert [row["mode"] for row in found["backbones"]] == ["frozen"]
    assert found["task"]["information"] < 0.05


def default_run(**options):
    analysis = il.analyze(*stripes(45), size=4, representations=["rgb"], **options)
    return json.loads(analysis.to_json())


def test_default_backbones_run_and_shorten_a_race_that_cannot_win(tiny_backbone, monkeypatch):
    monkeypatch.setattr(backbone_choice, "DEFAULT_BACKBONES", (tiny_backbone, "not/stored"))
    found = default_run()
    assert {row["name"] for row in found["backbones"]} == {tiny_backbone}
    assert list(found["recommended"]) == ["dense", "conv", "resnet"]
    assert {"reduced-effort", "missing-backbone"} <= {note["kind"] for note in found["notes"]}
    for options in ({"families": ["linear"]}, {"score": "omi"}):
        assert default_run(**options)["backbones"] == []
    assert default_run(score="omi", backbones=tiny_backbone)["task"]["model"] is not None


@pytest.mark.parametrize(("wrong", "side"), [(0.0, 32), (0.3, 40)])
def test_a_lost_race_gets_small_images_unless_much_is_left_to_learn(wrong, side):
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 3
    noise = rng.integers(256, size=(300, 40, 40, 1), dtype=np.uint8)
    problem = problem_from_arrays(noise, labels, None, None, 0)[0]
    truth = labels[problem.held_out]
    guesses = (truth + (rng.random(len(truth)) < wrong) * rng.integers(1, 3, len(truth))) % 3
    frozen = SimpleNamespace(held_out=problem.judge(np.log(0.01 + 0.97 * np.eye(3)[guesses])))
    plan = race_plan(frozen, problem, may_shrink=True, device="cpu", seed=0)
    assert (plan.effort, plan.problem.inputs.shape[1]) == ("minimal", side)
    assert ("32x32" in plan.notes[0].message) == (side == 32)


def test_a_backbone_that_is_clearly_behind_is_not_fine_tuned(tiny_backbone, tmp_path, monkeypatch):
    too_coarse = str(save_resnet(tmp_path, size=4))
    monkeypatch.setattr(backbone_choice, "DEFAULT_BACKBONES", (too_coarse, tiny_backbone))
    found = default_run()
    assert {row["mode"] for row in found["backbones"]} == {"frozen"}
    assert f"would not bring {too_coarse} into the lead" in str(found["notes"])


def test_frozen_backbones_run_alone(tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(backbone_choice, "DEFAULT_BACKBONES", (tiny_backbone,))
    images, labels = stripes()
    analysis = il.analyze(images[:60], labels[:60], families="frozen")
    found = json.loads(analysis.to_json())
    assert [row["mode"] for row in found["backbones"]] == ["frozen"]
    assert found["representations"] == []
    told = [note.subject for note in analysis.notes if note.kind in ("size", "split")]
    assert told == ["split, for frozen backbones"]
    assert analysis.model.predict(images[60:]).tolist() == labels[60:].tolist()
    analysis.to_html(tmp_path / "page.html")
    assert "The candidates" not in (tmp_path / "page.html").read_text()
    shuffled = np.random.default_rng(0).permutation(labels)
    assert not json.loads(il.analyze(images, shuffled, families="frozen").to_json())["task"][
        "learnable"
    ]


@pytest.mark.parametrize("installed", [True, False])
def test_offline_or_without_the_extra_the_run_goes_on_and_says_so(installed, monkeypatch):
    if not installed:
        monkeypatch.setitem(sys.modules, "transformers", None)
    found = default_run(effort="minimal")
    assert found["backbones"] == []
    assert "probably far too low" in found["verdict"]
    assert ("cannot be reached" if installed else ".[pretrained]") in str(found["notes"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--example", "digits", "--backbone", "not/stored"], "cannot be reached"),
        (["--example", "digits", "--backbone", "none", "--backbone", "x"], "beside other"),
        (["--example", "digits", "--family", "frozen"], "needs a backbone"),
        (["--example", "digits", "--family", "frozen", "--family", "conv"], "no other family"),
        (["--example", "diabetes", "--backbone", "x"], "--backbone cannot be set for a table"),
    ],
)
def test_a_backbone_that_cannot_run_is_refused(arguments, message):
    result = CliRunner().invoke(app, ["analyze", *arguments])
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())
