import json
import pickle

import numpy as np
import pytest
import tifffile
from PIL import Image
from sklearn.metrics import log_loss

import infolens as il
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from infolens.networks.architectures import Conv, Dense, ResNet
from infolens.studies.search.model_files import save_model
from infolens.studies.search.trial import TrainingJob, run_trial
from tests.search.studies import image_set, pictures

DENSE = Dense((8,), ("tanh",))


def reloaded(data, folder, candidate="rgb", architecture=DENSE):
    trained = run_trial(data, TrainingJob(candidate, architecture, 0.01, device="cpu"))
    save_model(trained.model, folder / "model.npz")
    return il.load_model(folder / "model.npz")


@pytest.fixture(scope="module")
def model(undisturbed):
    return il.load_model(undisturbed.folder)


@pytest.mark.parametrize(
    ("candidate", "architecture"),
    [
        ("dct+std", DENSE),
        ("dct-channels", Conv((4,), (3,), (True,), (5,), strided=True)),
        ("prec", ResNet(4, (1,))),
    ],
)
def test_a_reloaded_classifier_reproduces_its_test_loss(tmp_path, candidate, architecture):
    data = image_set_from_arrays(*pictures(side=8))
    model, test = reloaded(data, tmp_path, candidate, architecture), data.split.test
    loss = log_loss(data.target.values[test], model.predict_proba(data.images[test]))
    assert loss == pytest.approx(model.test_loss, abs=1e-6)
    assert model.classes == ("blue", "green", "red")


@pytest.mark.parametrize("columns", [0, [0, 1]])
def test_a_reloaded_regressor_predicts_in_the_targets_units(tmp_path, columns):
    images = pictures()[0] / 255
    y = 5000 + 1000 * images.mean(axis=(1, 2))[:, columns]
    data = image_set_from_arrays(images, y)
    model, train, test = reloaded(data, tmp_path), data.split.train, data.split.test
    spread = np.abs(y[train] - np.median(y[train], axis=0)).mean(axis=0)
    predictions = model.predict(images[test])
    assert predictions.shape == y[test].shape
    assert np.abs((predictions - y[test]) / spread).mean() == pytest.approx(model.test_loss, 1e-4)
    with pytest.raises(il.InputError, match="predicts numbers"):
        model.predict_proba(images)


def test_files_are_read_as_the_training_images_were(tmp_path):
    for row, (pixels, name) in enumerate(zip(*pictures(30, side=20), strict=True)):
        (tmp_path / "photos" / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / "photos" / name / f"{row}.jpg")
    data = load_images(tmp_path / "photos", size=4)
    model, files = reloaded(data, tmp_path), [tmp_path / "photos" / file for file in data.files]
    assert np.array_equal(model.predict_proba(files), model.predict_proba(data.images))
    assert list(model.predict(files[0])) == list(model.predict(files)[:1])


def test_one_image_and_channels_first_are_recognised(model):
    images = image_set().images
    expected = model.predict_proba(images)
    np.testing.assert_allclose(model.predict_proba(images[0]), expected[:1], atol=1e-6)
    np.testing.assert_array_equal(model.predict_proba(np.moveaxis(images, -1, 1)), expected)


def test_arrays_of_another_size_are_resized_with_a_warning(model):
    images, labels = pictures(9, side=12)
    with pytest.warns(il.InfolensWarning, match="resized to 4x4"):
        assert list(model.predict(images)) == list(labels)


def test_grey_and_colour_images_suit_either_model(model, tmp_path):
    images, labels = pictures()
    grey = images[..., 0]
    colour = np.stack([grey] * 3, axis=-1)
    assert np.array_equal(model.predict_proba(grey), model.predict_proba(colour))
    grey_model = reloaded(image_set_from_arrays(grey, labels), tmp_path)
    with pytest.warns(il.InfolensWarning, match="turned to grey"):
        assert np.array_equal(grey_model.predict_proba(colour), grey_model.predict_proba(grey))


@pytest.mark.parametrize(
    ("images", "reason"),
    [
        (image_set().images / 255, "whole numbers from 0 to 255"),
        (np.zeros((2, 4, 4, 4), np.uint8), "has shape"),
        ([], "no examples"),
        (["absent.png"], "Cannot read absent.png"),
    ],
)
def test_images_that_would_be_misread_are_refused(model, images, reason):
    with pytest.raises(il.InputError, match=reason):
        model.predict(images)


def test_a_worker_sends_its_model_without_tensors(model):
    images = pictures()[0]
    expected = model.predict_proba(images)
    sent = pickle.dumps(model)
    assert b"torch" not in sent
    np.testing.assert_array_equal(pickle.loads(sent).predict_proba(images), expected)


def test_other_files_are_refused_and_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "newer.npz", header=json.dumps({"format": 2}))
    np.savez(tmp_path / "pickled.npz", header=np.array([{"format": 1}], dtype=object))
    (tmp_path / "text.npz").write_text("text")
    reasons = {
        "newer.npz": "Upgrade",
        "pickled.npz": "damaged",
        "text.npz": "damaged",
        "": "Cannot",
    }
    for name, reason in reasons.items():
        with pytest.raises(il.InputError, match=reason):
            il.load_model(tmp_path / name)


def test_a_model_scales_wide_integers_as_its_training_images_were(tmp_path):
    images, labels = pictures()
    words = images.astype(np.uint16) * 200
    data = image_set_from_arrays(words, labels)
    model = reloaded(data, tmp_path)
    np.testing.assert_allclose(model.predict_proba(words), model.predict_proba(data.images))


def test_a_model_reads_files_of_many_deep_bands_as_its_training_files_were(tmp_path):
    for n, (image, label) in enumerate(zip(*pictures(side=8), strict=True)):
        (tmp_path / "set" / label).mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(tmp_path / "set" / label / f"{n}.tif", np.tile(image, 2) * np.uint16(9))
    data = load_images(tmp_path / "set")
    model, paths = reloaded(data, tmp_path), [tmp_path / "set" / file for file in data.files]
    np.testing.assert_allclose(model.predict_proba(paths), model.predict_proba(data.images))
    with pytest.raises(il.InputError, match="trained on 6 bands"):
        model.predict(pictures()[0])
