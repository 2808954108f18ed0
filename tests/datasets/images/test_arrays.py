import numpy as np
import pandas as pd
import pytest

import infolens as il
from infolens import InputError
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from tests.datasets.pictures import assert_labels_match_pixels, assert_on_one_side, class_of, told

NUMBERS = np.arange(60)
IMAGES = np.zeros((60, 6, 8, 3), dtype=np.uint8)
IMAGES[..., 0] = NUMBERS[:, None, None]
LABELS = np.array([class_of(n) for n in NUMBERS])


def test_usable_arrays_are_not_copied_and_labels_match_by_position():
    images = image_set_from_arrays(IMAGES, pd.Series(LABELS, index=NUMBERS[::-1]))
    assert np.shares_memory(images.images, IMAGES)
    assert_labels_match_pixels(images, 60)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (IMAGES[..., 0], IMAGES[..., :1]),
        (IMAGES[..., [0, 0, 0]], IMAGES[..., :1]),
        (np.moveaxis(IMAGES, 3, 1), IMAGES),
        (IMAGES.tolist(), IMAGES),
        (IMAGES / 255 - 0.5, (IMAGES / 255 - 0.5).astype(np.float32)),
        (IMAGES.astype(">u2") * 257, IMAGES.astype(np.float32) * 257 / 65_535),
        (np.tile(IMAGES, 2), np.tile(IMAGES, 2)),
        (np.moveaxis(IMAGES[..., :2], 3, 1), IMAGES[..., :2]),
    ],
)
def test_shapes_and_types_are_brought_to_one_form(given, expected):
    images = image_set_from_arrays(given, LABELS).images
    np.testing.assert_array_equal(images, expected, strict=True)


def test_an_npz_is_sampled_resized_and_grouped(tmp_path):
    np.savez_compressed(tmp_path / "pets.npz", images=IMAGES, labels=LABELS, owner=NUMBERS // 6)
    images = load_images(tmp_path / "pets.npz", group="owner", size=4, max_samples=30)
    assert images.images.shape == (30, 3, 4, 3)
    assert_labels_match_pixels(images, 30)
    assert_on_one_side(images.split, images.images[:, 0, 0, 0] // 6)


def test_targets_name_the_arrays_of_an_npz(tmp_path):
    np.savez(tmp_path / "a.npz", images=IMAGES, pan=NUMBERS, tilt=-NUMBERS)
    target = load_images(tmp_path / "a.npz", target=["pan", "tilt"]).target
    np.testing.assert_array_equal(target.values, np.column_stack([NUMBERS, -NUMBERS]))
    with pytest.raises(InputError, match="no array 'labels'; it holds images, pan, tilt"):
        load_images(tmp_path / "a.npz")


def test_an_npz_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", images=IMAGES, labels=LABELS.astype(object))
    with pytest.raises(InputError, match="none of Python objects"):
        load_images(tmp_path / "a.npz")


def test_copies_stay_on_one_side_in_the_usual_shares():
    copies = np.tile(NUMBERS[:40], 3)
    images = image_set_from_arrays(IMAGES[copies], LABELS[copies])
    assert_on_one_side(images.split, copies)
    assert (len(images.split.train), len(images.split.test)) == (72, 30)
    assert "80 duplicate images (row 40 is the same as row 0)" in told(images)


def test_a_blank_frame_in_every_video_does_not_join_the_videos():
    frames = np.where(NUMBERS % 6 == 0, 0, NUMBERS)
    images = image_set_from_arrays(IMAGES[frames], LABELS, groups=NUMBERS // 6)
    assert_labels_match_pixels(images, 56)
    assert_on_one_side(images.split, images.groups)
    assert_on_one_side(images.split, images.images[:, 0, 0, 0])
    assert "4 held-out duplicates" in told(images)


@pytest.mark.parametrize(
    ("images", "options", "cause"),
    [
        (IMAGES[:50], {}, "50 images but 60 labels"),
        (IMAGES.reshape(60, -1), {}, r"shape \(60, 144\)"),
        (np.zeros((60, 0, 4)), {}, "shape"),
        ([IMAGES[0], IMAGES[1, :2]], {}, "differ in shape"),
        (IMAGES.astype(str), {}, "array of numbers"),
        (np.where(IMAGES == 7, np.nan, IMAGES), {}, "missing, infinite"),
        (IMAGES, {"groups": [1, 2]}, "one group a row"),
        (IMAGES[NUMBERS % 6], {"groups": NUMBERS // 6}, "only repeat the images of other groups"),
    ],
)
def test_unusable_arrays_are_refused_with_the_cause(images, options, cause):
    with pytest.raises(InputError, match=cause):
        image_set_from_arrays(images, LABELS, **options)


def test_floats_that_do_not_have_white_at_one_are_told():
    assert "from 0 to 59 are used unscaled" in told(image_set_from_arrays(IMAGES * 1.0, LABELS))
    assert "unscaled" not in told(image_set_from_arrays(IMAGES / 255, LABELS))


def test_several_yes_or_no_labels_may_include_one_that_never_occurs(tmp_path):
    answers = np.column_stack([NUMBERS % 2, NUMBERS % 3 == 0, NUMBERS < 0])
    np.savez(tmp_path / "a.npz", images=IMAGES, labels=answers)
    for images in (load_images(tmp_path / "a.npz"), image_set_from_arrays(IMAGES, answers)):
        assert images.target.task == "multilabel"
        np.testing.assert_array_equal(images.target.values, answers)


@pytest.mark.parametrize(("dtype", "step"), [("u2", 1), (">u2", 900), ("i2", -5), ("i8", 1)])
def test_whole_numbers_are_analysed_on_the_scale_that_a_representation_gives_them(dtype, step):
    given = (IMAGES.astype(int) * step).astype(dtype)
    analysed = image_set_from_arrays(given, LABELS).images
    raw = il.make_representation("rgb+raw")
    np.testing.assert_allclose(raw.fit_transform(analysed), raw.fit_transform(given), rtol=1e-6)
