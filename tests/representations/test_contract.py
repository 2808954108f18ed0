"""What every candidate promises. A new entry in MAPS is picked up here."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import infolens as il
from infolens.representations import pixels, spatial
from infolens.representations.candidates import MAPS
from infolens.representations.normalisation import NORMALISATIONS


def photographs(shape, seed=0):
    return np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8)


@pytest.mark.parametrize("name", MAPS)
@given(
    suffix=st.sampled_from(list(NORMALISATIONS)),
    sides=st.tuples(st.integers(1, 19), st.integers(1, 19)),
    channels=st.sampled_from([(), (1,), (3,)]),
)
def test_unseen_images_come_back_exactly_at_any_size(name, suffix, sides, channels):
    train, unseen = photographs((2, 6, *sides, *channels)) / 255
    representation = il.make_representation(name + suffix).fit(train)
    restored = representation.inverse_transform(representation.transform(unseen))
    np.testing.assert_allclose(restored, unseen, atol=1e-9, strict=True)


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("shape", [(4, 91, 127, 3), (3, 346, 260, 1)])
def test_bytes_come_back_bit_for_bit_at_the_papers_sizes(name, shape):
    images = photographs(shape)
    representation = il.make_representation(name)
    coefficients = representation.fit_transform(images)
    assert coefficients.dtype == np.float32
    np.testing.assert_array_equal(
        representation.inverse_transform(coefficients), images, strict=True
    )


@pytest.mark.parametrize("name", MAPS)
def test_bytes_words_and_floats_are_the_same_images(name):
    images = photographs((8, 9, 12, 3))
    representation = il.make_representation(name).fit(images)
    expected = representation.transform(images / 255)
    for same in (images, images.astype(np.uint16) * 257):
        np.testing.assert_allclose(representation.transform(same), expected, atol=1e-4)


@pytest.mark.parametrize("name", [*MAPS, "dct+std", "rgb+minmax"])
def test_the_batch_size_changes_nothing(name, monkeypatch):
    images = photographs((7, 9, 12, 3)) / 255
    whole = il.make_representation(name).fit_transform(images)
    monkeypatch.setattr(pixels, "_BATCH_VALUES", 2 * images[0].size)
    np.testing.assert_allclose(il.make_representation(name).fit_transform(images), whole, atol=1e-9)


@pytest.mark.parametrize("name", [*MAPS, "dct+std", "rgb+minmax"])
def test_blank_images_stay_finite_and_the_input_is_untouched(name):
    images = np.full((3, 8, 8, 3), 0.5)
    assert np.isfinite(il.make_representation(name).fit_transform(images)).all()
    assert (images == 0.5).all()


@pytest.mark.parametrize("name", [*MAPS, "block-dct+std", "lab+minmax", "rgb+raw"])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_saved_candidate_gives_the_same_numbers_in_numpy_and_torch(name, channels, tmp_path):
    train, unseen = photographs((2, 10, 11, 13, channels))
    representation = il.make_representation(name).fit(train)
    representation.save(tmp_path / "saved")
    loaded = il.load_representation(tmp_path / "saved")
    expected = representation.transform(unseen)
    np.testing.assert_array_equal(loaded.transform(unseen), expected)
    batch = torch.tensor(unseen).permute(0, 3, 1, 2)
    for images in (batch, batch / 255):
        found = loaded.to_torch()(images).permute(0, 2, 3, 1)
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("name", MAPS)
def test_gradients_reach_the_pixels(name):
    module = il.make_representation(name).fit(photographs((10, 8, 8, 3))).to_torch()
    batch = torch.zeros(2, 3, 8, 8, requires_grad=True)
    module(batch).square().sum().backward()
    assert batch.grad.isfinite().all()
    assert batch.grad.any()


def test_it_clones_and_works_in_a_pipeline():
    images = photographs((40, 8, 8, 3))
    bright = images.mean(axis=(1, 2, 3)) > 127.5
    flatten = FunctionTransformer(lambda x: x.reshape(len(x), -1))
    pipeline = make_pipeline(il.make_representation("dct"), flatten, LogisticRegression())
    assert clone(pipeline).fit(images, bright).score(images, bright) == 1
    with pytest.raises(NotFittedError):
        pipeline[0].transform(images)


@pytest.mark.parametrize(
    ("name", "images", "message"),
    [
        ("block_dct", None, "Did you mean 'block-dct'"),
        ("dct+sd", None, r"Did you mean '\+std'"),
        ("dct", np.zeros((4, 8)), "shape"),
        ("dct", np.full((4, 8, 8, 3), np.nan), "NaN"),
        ("dct", [np.zeros((8, 8)), np.zeros((9, 8))], "differ in size"),
        ("ycbcr", np.zeros((4, 3, 8, 8)), "last axis"),
    ],
)
def test_bad_input_names_its_cause(name, images, message):
    with pytest.raises(il.InputError, match=message):
        il.make_representation(name).fit(images)


def test_images_of_another_size_are_refused():
    representation = il.make_representation("rgb").fit(photographs((4, 8, 8, 3)))
    with pytest.raises(il.InputError, match=r"fitted for \(8, 8, 3\)"):
        representation.transform(photographs((4, 8, 8, 1)))
    with pytest.raises(il.InputError, match=r"fitted for images of shape \(3, 8, 8\)"):
        representation.to_torch()(torch.zeros(4, 8, 8, 3))


def test_masks_of_booleans_give_the_same_numbers_in_numpy_and_torch():
    masks = photographs((10, 8, 8, 1)) > 127
    representation = il.make_representation("dct").fit(masks)
    found = representation.to_torch()(torch.tensor(masks).permute(0, 3, 1, 2))
    np.testing.assert_allclose(
        found.permute(0, 2, 3, 1), representation.transform(masks), atol=1e-5
    )


def test_images_that_seem_to_have_their_channels_first_are_queried():
    with pytest.warns(il.InfolensWarning, match="3 high and 8 wide, with 8 channels"):
        il.make_representation("dct").fit(photographs((10, 3, 8, 8)))


@pytest.mark.parametrize("name", ["dct", "block-dct", "dct-channels", "haar", "zca"])
def test_long_sides_give_the_same_numbers_without_a_full_matrix(name, tmp_path, monkeypatch):
    images = photographs((6, 11, 21, 3))
    expected = il.make_representation(name).fit_transform(images)
    monkeypatch.setattr(spatial, "_LONGEST_DENSE_SIDE", 0)
    il.make_representation(name).fit(images).save(tmp_path / "saved")
    loaded = il.load_representation(tmp_path / "saved")
    found = loaded.transform(images)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    np.testing.assert_array_equal(loaded.inverse_transform(found), images)
    in_torch = loaded.to_torch()(torch.tensor(images).permute(0, 3, 1, 2))
    np.testing.assert_allclose(in_torch.permute(0, 2, 3, 1), expected, atol=1e-4)


@pytest.mark.parametrize("name", MAPS)
def test_a_strip_of_20_000_pixels_is_transformed_and_saved_small(name, tmp_path):
    images = photographs((3, 2, 20_000, 1))
    representation = il.make_representation(name).fit(images)
    restored = representation.inverse_transform(representation.transform(images))
    np.testing.assert_array_equal(restored, images)
    representation.save(tmp_path / "saved")
    assert (tmp_path / "saved").stat().st_size < 10**7
