import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from infolens.data.splits import fold_rows
from infolens.kinds.image.copies.crops import find_crops, is_crop
from infolens.kinds.image.copies.neighbours import nearest_neighbours
from infolens.kinds.image.copies.search import MOST_VERSIONS, copy_pairs, join_copies
from infolens.kinds.image.copies.thumbnails import thumbnail
from infolens.kinds.image.duplicates import number_originals
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.studies.ranking.problems import image_problem, problem_from_arrays
from tests.datasets.pictures import assert_on_one_side, told
from tests.photographs import EDITS, edited, photographs


def copies_among(images, headers=None):
    headers = np.zeros(len(images)) if headers is None else np.array(headers)
    thumbnails = np.array([thumbnail(image) for image in images])
    exact = number_originals(images)
    return join_copies(exact, copy_pairs(thumbnails, exact, lambda rows: headers[rows]))


def with_copies(count, edits=tuple(EDITS)):
    """Photographs followed by a copy of each, and the photograph that each row shows."""
    images = photographs(count)
    copies = [edited(image, edits[row % len(edits)]) for row, image in enumerate(images)]
    return np.concatenate([images, copies]), np.tile(np.arange(count), 2)


def test_the_trees_find_a_close_neighbour_and_its_true_distance():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(600, 20))
    vectors = np.vstack([vectors, vectors + rng.normal(0, 0.1, vectors.shape)])
    rows, distances = nearest_neighbours(vectors, 5)
    np.testing.assert_array_equal(rows[:, 0], (np.arange(1200) + 600) % 1200)
    true = np.take_along_axis(cdist(vectors, vectors), rows, axis=1)
    np.testing.assert_allclose(distances, true, rtol=1e-4)
    assert all(len(set(row)) == 5 for row in rows.tolist())


@pytest.mark.parametrize("edit", EDITS)
def test_each_kind_of_copy_is_found_and_nothing_else(edit):
    images, shown = with_copies(70, [edit])
    np.testing.assert_array_equal(copies_among(images), shown)


def test_the_same_pattern_in_another_colour_is_no_copy():
    images = photographs(40)
    red, blue = (images[..., :1] * np.uint8(colour) for colour in ([1, 0, 0], [0, 0, 1]))
    assert copies_among(np.concatenate([red, blue])).max() == 79


def test_flat_images_are_copies_only_when_they_are_equal():
    images = np.broadcast_to(np.uint8(np.arange(60) % 50).reshape(-1, 1, 1, 1), (60, 8, 8, 1))
    np.testing.assert_array_equal(copies_among(images), np.arange(60) % 50)


def test_small_digits_are_not_copies_of_each_other():
    digits = np.uint8(load_digits().images[:900, ..., None] * 15)
    assert copies_among(digits).max() == 899


def test_among_shots_of_one_scene_only_the_edited_file_is_a_copy():
    down, across = np.indices((48, 48))
    places = 12 + 1.5 * np.indices((10, 10)).reshape(2, -1).T
    blobs = [np.exp(-((down - y) ** 2 + (across - x) ** 2) / 50) for y, x in places]
    shots = np.uint8(photographs(1, 48) * 0.5 + 120 * np.array(blobs)[..., None])
    images = np.concatenate([shots, [edited(shot, "re-encoded") for shot in shots[:10]]])
    codes = copies_among(images, ["PNG"] * 100 + ["JPEG"] * 10)
    np.testing.assert_array_equal(codes, np.arange(110) % 100)


def test_a_chain_of_pairs_is_cut_into_small_groups():
    chain = np.column_stack([np.arange(99), np.arange(1, 100)])
    sizes = np.bincount(join_copies(np.arange(100), chain))
    assert sizes.tolist() == [MOST_VERSIONS] * 6 + [4]


@pytest.mark.parametrize("box", [(5, 5, 59, 59), (0, 13, 45, 64), (17, 2, 62, 41)])
def test_a_crop_is_confirmed_against_its_own_original_alone(box):
    whole, other = photographs(2, 64)
    part = np.asarray(Image.fromarray(whole).crop(box).resize((64, 64)))
    assert is_crop(part, whole)
    assert is_crop(part[:, ::-1], whole)
    assert not is_crop(whole, part)
    assert not is_crop(part, other)


def test_embeddings_only_propose_crops():
    images = photographs(40, 48)
    images[1] = Image.fromarray(images[0]).crop((4, 6, 44, 46)).resize((48, 48))
    embeddings = np.random.default_rng(0).normal(size=(40, 30))
    embeddings[[1, 3]] = embeddings[[0, 2]] + 0.1
    assert find_crops(embeddings, images.__getitem__, np.arange(40)).tolist() == [[1, 0]]


@pytest.mark.parametrize("scale", [np.uint8(1), 1 / 255, 40.0])
def test_near_copies_stay_on_one_side_of_the_split_and_of_every_fold(scale):
    images, shown = with_copies(40)
    data = image_set_from_arrays(images * scale, shown % 2)
    assert_on_one_side(data.split, shown)
    assert "40 images nearly the same" in told(data)
    for fold in fold_rows(data.target, 5, groups=image_problem(data).groups):
        assert not np.isin(shown[fold.held_out], shown[fold.train]).any()


def test_near_copies_in_other_groups_are_kept_but_never_judge():
    images, shown = with_copies(60)
    images, shown, groups = images[:72], shown[:72], np.arange(72) % 9
    data = image_set_from_arrays(images, shown % 2, groups=groups)
    assert len(data.images) == 72  # A stored study knows its data by all of them.
    parts = [data.split.train, data.split.validation, data.split.test]
    assert sum(map(len, parts)) < 72
    for values in (groups, shown):
        assert not pd.concat([pd.Series(np.unique(values[p])) for p in parts]).duplicated().any()

    problem, _ = problem_from_arrays(images, shown % 2, None, groups, 0)
    for fold in [problem.fold, *fold_rows(problem.target, 5, groups=problem.groups)]:
        assert not np.isin(shown[fold.held_out], shown[fold.train]).any()


def test_classes_whose_images_are_all_alike_can_still_be_split():
    labels = np.arange(96) // 8
    noise = np.random.default_rng(0).integers(3, size=(96, 32, 32, 3), dtype=np.uint8)
    data = image_set_from_arrays(photographs(12)[labels] // 2 + noise, labels)
    assert set(labels[data.split.test]) <= set(labels[data.split.train])
    assert "not taken for copies" in told(data)
