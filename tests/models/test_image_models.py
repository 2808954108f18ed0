import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.decomposition import PCA

import infolens as il
from infolens.api.loading import load_image_set
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from infolens.core.state import pack
from infolens.models.base import Training
from infolens.models.pipelines.fitting import fit_from_scratch, fit_frozen
from infolens.models.pipelines.pixels import ImageForm
from infolens.models.registry import FAMILIES, resolve_families
from infolens.studies.ranking.candidates import kept_candidate
from infolens.studies.ranking.problems import Problem
from infolens.targets.reading import make_target
from tests.backbones.tiny import save_resnet
from tests.search.studies import pictures

IMAGES, NAMES = pictures(90, side=8)
CODES = np.arange(90) % 3 * 5
BRIEFLY = {"effort": "minimal", "device": "cpu"}


def reloaded(model, folder):
    model.save(folder / "model")
    return il.load_model(folder / "model")


def from_scratch(family, representation="rgb", target=None):
    target, rows = target or make_target(NAMES), np.arange(len(IMAGES))
    kept = kept_candidate(representation, Problem(IMAGES, target, None, rows, rows[:0]))
    [(name, family)] = resolve_families(family).items()
    form, training = ImageForm.of_array(IMAGES), Training(device="cpu")
    return il.Model(fit_from_scratch(form, kept, name, family, IMAGES, target, training), target)


@pytest.mark.parametrize("way", ["dense", "conv", "resnet", "frozen", "tuned"])
def test_a_saved_model_predicts_as_before_alone_or_in_a_batch(
    way, tiny_backbone, tmp_path, monkeypatch
):
    pretrained = {"backbones": tiny_backbone, "tuned": way == "tuned"}
    options = {"family": way, "representation": "ycbcr"} if way in FAMILIES else pretrained
    model = il.fit_image_model(IMAGES[:60], CODES[:60], **options, device="cpu", effort="quick")
    loaded, expected = reloaded(model, tmp_path), model.predict_proba(IMAGES[60:])
    monkeypatch.setattr("infolens.backbones.precision.gains_from_bfloat16", lambda device: True)
    np.testing.assert_allclose(loaded.predict_proba(IMAGES[60:]), expected, atol=1e-6)
    np.testing.assert_allclose(loaded.predict_proba(IMAGES[-1:]), expected[-1:], atol=1e-4)
    assert (loaded.predict(IMAGES[60:]) == CODES[60:]).mean() > 0.8
    assert loaded.classes.tolist() == [0, 5, 10]
    assert "3 classes" in repr(loaded)


def test_the_network_takes_bytes_and_gives_the_logits(tmp_path):
    model = reloaded(il.fit_image_model(IMAGES, NAMES, family="conv", **BRIEFLY), tmp_path)
    logits = model.network(torch.from_numpy(IMAGES).permute(0, 3, 1, 2)).detach()
    np.testing.assert_allclose(logits.softmax(1), model.predict_proba(IMAGES), atol=1e-5)


@pytest.mark.parametrize("family", ["linear", "tree", "blend"])
def test_families_without_a_network_can_be_saved(family, tmp_path):
    model = from_scratch(family, "dct")
    loaded = reloaded(model, tmp_path)
    np.testing.assert_allclose(loaded.predict_proba(IMAGES[:1]), model.predict_proba(IMAGES)[:1])
    assert (loaded.predict(IMAGES) == NAMES).mean() > 0.9
    assert loaded.network is None


def own_network(shape, outputs):
    return torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(int(np.prod(shape)), outputs))


@pytest.mark.parametrize(
    ("family", "representation"),
    [(own_network, "rgb"), ("linear", lambda x: x.mean(axis=(1, 2))), ("linear", PCA(3))],
)
def test_a_model_on_the_users_code_predicts_but_is_not_saved(family, representation, tmp_path):
    model = from_scratch(family, representation)
    assert (model.predict(IMAGES[:30]) == NAMES[:30]).mean() > 0.9
    with pytest.raises(il.InputError, match="holds no code"):
        model.save(tmp_path / "model")
    assert not any(tmp_path.iterdir())


def test_a_network_counts_each_row_by_its_weight():
    """Every image is the same, so the best probability is the weighted share of a class."""
    target = make_target(np.arange(64) % 2).weighted(np.tile([1.0, 4.0], 32))
    inputs = np.ones((64, 2), np.float32)
    fitted = FAMILIES["dense"].fit(inputs, target, Training(length=60, device="cpu"))
    assert target.probabilities(fitted.predict(inputs[:1]))[0, 1] == pytest.approx(0.8, abs=0.03)


def test_several_labels_give_zeros_and_ones(tiny_backbone, tmp_path):
    labels = np.column_stack([NAMES == "red", NAMES != "blue"]).astype(int)
    model = reloaded(il.fit_image_model(IMAGES, labels, backbones=tiny_backbone), tmp_path)
    assert (model.predict(IMAGES) == labels).mean() > 0.95
    assert model.classes is None


def test_a_frozen_heads_intervals_hold_new_numbers(tiny_backbone, tmp_path):
    images = pictures(900)[0]
    y = images[..., 0].mean(axis=(1, 2)) + np.random.default_rng(0).normal(0, 10, 900)
    model = reloaded(il.fit_image_model(images[:400], y[:400], backbones=tiny_backbone), tmp_path)
    low, high = model.predict_interval(images[400:])
    assert 0.92 < ((low <= y[400:]) & (y[400:] <= high)).mean() < 0.98


@pytest.mark.parametrize(
    "scaled", [lambda x: x / 255, lambda x: x * 1.0, lambda x: x.astype(np.uint16) * 257]
)
def test_a_model_of_another_scale_reads_bytes_and_files_on_it(scaled, tmp_path):
    model = il.fit_image_model(scaled(IMAGES), NAMES, family="dense", **BRIEFLY)
    Image.fromarray(IMAGES[0]).save(tmp_path / "new.png")
    expected = model.predict_proba(scaled(IMAGES[:1]))
    for new in (IMAGES[:1], tmp_path / "new.png"):
        np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-5)


@pytest.mark.parametrize("factor", [1, 16])
def test_deep_files_are_scaled_by_the_training_range_and_not_by_their_own(factor, tmp_path):
    for row, name in enumerate(NAMES[:30]):
        (tmp_path / name).mkdir(exist_ok=True)
        pixels = IMAGES[row, ..., 0].astype(np.uint16) * factor // (1 + row % 5)
        Image.fromarray(pixels).save(tmp_path / name / f"{row}.png")
    data = load_image_set(tmp_path, size=4)
    form = ImageForm.of_set(data)
    found = [form.working((tmp_path / file).read_bytes, set()) for file in data.files]
    np.testing.assert_array_equal(found, data.images)


def test_a_backbone_sees_new_files_as_it_saw_the_originals(tiny_backbone, tmp_path):
    originals = pictures(30, side=40)[0]
    files = [tmp_path / f"{row}.png" for row in range(30)]
    for pixels, file in zip(originals, files, strict=True):
        Image.fromarray(pixels).save(file)
    backbone, target = load_backbone(tiny_backbone), make_target(NAMES[:30])
    embeddings = embed(backbone, originals)
    frozen = fit_frozen(ImageForm((4, 4, 3), "uint8"), [backbone], embeddings, target)
    expected = target.probabilities(frozen.head.predict(embeddings))
    np.testing.assert_allclose(il.Model(frozen, target).predict_proba(files), expected, atol=1e-5)

    pack(replace(frozen, head=None), arrays := {})
    assert not arrays  # The backbone's weights are not copied.


def test_a_backbone_that_has_changed_or_gone_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = save_resnet(tmp_path / "resnet")
    il.fit_image_model(IMAGES[:30], NAMES[:30], backbones="resnet").save("model")
    monkeypatch.chdir(folder)
    assert len(il.load_model(tmp_path / "model").predict(IMAGES[:2])) == 2
    monkeypatch.chdir(tmp_path)
    save_resnet(folder, seed=1)
    with pytest.raises(il.InputError, match="resnet has changed"):
        il.load_model("model").predict(IMAGES)
    shutil.rmtree(folder)
    with pytest.raises(il.InputError, match="resnet, and that folder is gone"):
        il.load_model("model").predict(IMAGES)
