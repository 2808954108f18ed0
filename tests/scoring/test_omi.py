import tracemalloc

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter

import infolens as il
from infolens.representations import pixels
from infolens.representations.patches import sample_patches
from infolens.representations.pixels import Batches
from infolens.studies.ranking.omi.convolution import pooled_responses

NOISE = np.random.default_rng(0).normal(size=(400, 20, 22, 3))
SMOOTH = 20 * gaussian_filter(NOISE, (0, 2, 2, 0.5))
BRIGHT = SMOOTH[:, :10].mean(axis=(1, 2, 3)) > 0


def entropy_by_svd(x, components=50):
    flat = x.reshape(len(x), -1).astype(float)
    singular = np.linalg.svd(flat - flat.mean(axis=0), compute_uv=False)[:components]
    return np.log2(2 * np.pi * np.e * singular**2 / (len(x) - 1)).sum() / 2


@pytest.mark.parametrize(
    "x",
    [
        SMOOTH,
        (SMOOTH + 1000).astype(np.float32),
        NOISE.reshape(400, -1)[:, :900],
        SMOOTH[:, 0, ::3, 0],
    ],
    ids=["smooth", "offset in single precision", "flat spectrum", "few columns"],
)
def test_the_entropy_is_that_of_a_thin_svd_in_any_batches(x, monkeypatch):
    monkeypatch.setattr(pixels, "_BATCH_VALUES", 9 * x[0].size)
    assert il.omi(x, BRIGHT).entropy == pytest.approx(entropy_by_svd(x), rel=0.01)


def test_components_that_do_not_vary_are_left_out():
    rng = np.random.default_rng(1)
    x = 5 * rng.normal(size=(400, 3)) @ rng.normal(size=(3, 200))
    assert il.omi(x.astype(np.float32), BRIGHT).entropy == pytest.approx(entropy_by_svd(x, 3))


def test_regression_is_unbiased_on_few_rows():
    rng, found = np.random.default_rng(1), []
    for _ in range(40):
        x = rng.normal(size=(150, 40))
        y = np.column_stack([0.8 * x[:, 0] + 0.6 * rng.normal(size=150), rng.normal(size=150)])
        found.append(il.omi(x, y).information)
    assert np.mean(found) == pytest.approx(-0.5 * np.log2(1 - 0.8**2), abs=0.05)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_a_numeric_target_changes_nothing(unit):
    x = NOISE[:, 0, 0]
    y = x[:, 0] + NOISE[:, 1, 0, 0]
    assert il.omi(x, unit * y).information == pytest.approx(il.omi(x, y).information)


def test_two_gaussian_classes_give_their_known_information():
    rng = np.random.default_rng(0)
    y = np.arange(6000) % 2
    x = rng.normal(size=(6000, 10)) + np.outer(2 * y - 1, np.eye(10)[0])
    expected = 1 - np.log2(1 + np.exp(-2 * rng.normal(1, 1, 10**6))).mean()
    result = il.omi(x, y)
    assert result.interval[0] < expected < result.interval[1] < expected + 0.06
    assert result.score == pytest.approx(result.information / result.entropy)
    assert il.omi(x, y, unit="nats").information == pytest.approx(result.information * np.log(2))


@pytest.mark.parametrize("model", ["linear", "conv"])
def test_it_lies_between_nothing_and_the_label_entropy(model):
    assert 0.5 < il.omi(SMOOTH, BRIGHT, model).information <= 1
    rng = np.random.default_rng(1)
    for shuffled in (rng.permutation(BRIGHT), rng.permutation(400) % 80, rng.normal(size=400)):
        result = il.omi(SMOOTH, shuffled, model)
        assert 0 <= result.information < 0.06
        assert result.interval[0] == 0


def test_only_the_convolutional_form_can_tell_a_rotation():
    rgb, dct = (il.omi(SMOOTH, BRIGHT, representation=name) for name in ("rgb", "dct"))
    assert (dct.entropy, dct.information) == pytest.approx((rgb.entropy, rgb.information))
    rgb, mixed = (il.omi(SMOOTH, BRIGHT, "conv", representation=n) for n in ("rgb", "shuffle"))
    assert mixed.entropy < 0.8 * rgb.entropy


def test_pooled_responses_are_a_convolution_followed_by_pooling():
    images = SMOOTH[:30]
    found = pooled_responses(Batches(images), np.random.default_rng(0)).joined()
    patches = sample_patches(Batches(images), 5, np.random.default_rng(0))
    filters = np.linalg.svd(patches, full_matrices=False)[2][:3]
    windows = sliding_window_view(images, (5, 5, 3), axis=(1, 2, 3)).reshape(30, 16, 18, 75)
    cell = (windows @ filters.T)[:, 4:8, 5:10].sum(axis=(1, 2)) / np.sqrt(20)
    np.testing.assert_allclose(np.abs(found[:, 1, 1, :3]), np.abs(cell), rtol=1e-4)


def test_the_images_are_never_all_floats_at_once(monkeypatch):
    rng = np.random.default_rng(1)
    images = rng.integers(256, size=(3000, 40, 40, 3), dtype=np.uint8)
    images[:, :20] //= rng.integers(1, 9, (3000, 1, 40, 3), dtype=np.uint8)
    monkeypatch.setattr(pixels, "_BATCH_VALUES", 2**16)
    tracemalloc.start()
    il.omi(images, rng.normal(size=3000), representation="ycbcr")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * images.size  # single precision would take four bytes a value


@pytest.mark.parametrize("scale", [0, 1e-3])
def test_a_floored_entropy_is_told(scale):
    with pytest.warns(il.InfolensWarning, match="floor"):
        assert il.omi(SMOOTH * scale, BRIGHT, unit="nats").entropy == 2


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (SMOOTH, BRIGHT[:-1], {}, "400 rows, but y has 399"),
        (SMOOTH[:4], [0, 1, 0, 1], {}, "at least 10"),
        (SMOOTH, BRIGHT, {"model": "convolutional"}, "linear, conv"),
        (SMOOTH[:, 0, 0], BRIGHT, {"model": "conv"}, "height, width"),
        (np.full((400, 2), "a"), BRIGHT, {}, "numbers"),
        (SMOOTH, BRIGHT, {"n_components": 0}, "n_components"),
    ],
)
def test_bad_input_names_its_cause(x, y, options, message):
    with pytest.raises(il.InputError, match=message):
        il.omi(x, y, **options)


def test_recognising_a_group_is_not_information_about_its_number():
    rng = np.random.default_rng(0)
    people = np.arange(300) // 10
    faces = rng.normal(size=(30, 40))[people] + 0.3 * rng.normal(size=(300, 40))
    assert il.omi(faces, rng.normal(size=30)[people], groups=people).information < 0.1


def test_groups_of_unrelated_rows_leave_the_gaussian_information():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 5))
    y = 0.8 * x[:, 0] + 0.6 * rng.normal(size=3000)
    low, high = il.omi(x, y, groups=np.arange(3000) // 100).interval
    assert low < -0.5 * np.log2(1 - 0.8**2) < high < low + 0.2


def test_an_obvious_class_is_seen_with_fewer_rows_than_components():
    rng = np.random.default_rng(0)
    labels, rows = np.arange(40) % 2, rng.normal(size=(40, 400))
    rows[:, :100] += 3 * labels[:, np.newaxis]
    assert il.omi(rows, labels).information > 0.8
