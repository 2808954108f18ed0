import unicodedata

import numpy as np
import pytest

from infolens import InputError
from infolens.data import limits
from infolens.data.files.reading import is_file_set
from infolens.kinds.image import pixels
from infolens.kinds.image.loading import load_images
from infolens.kinds.registry import file_types
from tests.datasets.pictures import (
    assert_labels_match_pixels,
    assert_on_one_side,
    class_folders,
    class_of,
    flat_folder,
    numbered,
    numbers_in,
    sides_of,
    told,
    write_folder,
    write_zip,
)


@pytest.fixture(params=[write_folder, write_zip])
def write(request, tmp_path):
    return lambda files: request.param(tmp_path / "pets", files)


@pytest.mark.parametrize("prefix", ["", "download/", "a/b/", "train/"])
def test_class_folders(write, prefix):
    path = write(class_folders(prefix=prefix))
    assert is_file_set(path, file_types())
    images = load_images(path)
    assert_labels_match_pixels(images, 40)
    assert np.bincount(sides_of(images.split)).tolist() == [24, 6, 10]


@pytest.mark.parametrize(
    "names",
    [
        ("train", "val", "test"),
        ("Train", "VALID", "Test"),
        ("x/training", "x/validation", "x/test"),
    ],
)
def test_part_folders_are_respected(write, names):
    files = {}
    for side, name in enumerate(names):
        files |= class_folders(range(10 * side, 10 * side + 10), f"{name}/")
    images = load_images(write(files))
    assert_labels_match_pixels(images, 30)
    np.testing.assert_array_equal(sides_of(images.split), numbers_in(images) // 10)


def test_a_class_called_train_is_a_class(write):
    images = load_images(write(class_folders() | flat_folder(range(40, 50), "train/")))
    assert images.target.classes == ("cat", "dog", "train")


def test_an_unlabelled_test_folder_is_left_out(write):
    images = load_images(write(class_folders(prefix="train/") | flat_folder([50, 51], "test/")))
    assert_labels_match_pixels(images, 40)
    assert "test/: 2 images with no labels left out" in told(images)


def test_a_picture_beside_the_wrapping_folder_is_left_out(write):
    images = load_images(write(class_folders(prefix="data/") | {"preview.png": numbered(99)}))
    assert_labels_match_pixels(images, 40)
    assert "such as preview.png" in told(images)


def test_subfolders_of_a_class_belong_to_it(write):
    images = load_images(write(class_folders() | flat_folder([40], "cat/indoors/")))
    assert_labels_match_pixels(images, 41)
    assert "cat/indoors/040.png is of class 'cat'" in told(images)


def test_clutter_is_neither_class_nor_image(write):
    clutter = [".ipynb_checkpoints/a.png", "__MACOSX/cat/a.png", "cat/._a.png", "cat/Thumbs.db"]
    path = write(class_folders() | dict.fromkeys(clutter, numbered(99)))
    if path.is_dir():
        (path / "empty").mkdir()
    images = load_images(path)
    assert_labels_match_pixels(images, 40)
    assert images.target.classes == ("cat", "dog")
    assert [note.subject for note in images.notes] == ["labels", "size", "split"]


def test_files_of_other_types_are_counted(write):
    images = load_images(write(class_folders() | {"cat/a.HEIC": b"", "cat/b.heic": b""}))
    assert "2 files of other types ignored (.heic)" in told(images)


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    real, linked = write_folder(tmp_path / "real", class_folders()), tmp_path / "linked"
    linked.mkdir()
    for name in ("cat", "dog"):
        (linked / name).symlink_to(real / name)
    (real / "cat" / "up").symlink_to(linked)
    (real / "cat" / "dangling.png").symlink_to(tmp_path / "nowhere")
    (linked / "eel").symlink_to(tmp_path / "nowhere")
    assert_labels_match_pixels(images := load_images(linked), 40)
    assert "1 broken link skipped, such as eel" in told(images)


def test_zip_names_as_windows_and_macos_write_them(tmp_path):
    files = {f"{('caXXXX', 'tea')[n % 2]}\\{n}.png": numbered(n) for n in range(20)}
    path = write_zip(tmp_path / "drinks", files)
    unflagged = unicodedata.normalize("NFD", "café").encode()
    path.write_bytes(path.read_bytes().replace(b"caXXXX", unflagged))
    assert load_images(path).target.classes == ("café", "tea")
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(InputError, match="`encoding`"):
        load_images(path, encoding="no-such-codec")


def test_only_the_sample_is_decoded(write, monkeypatch):
    files = class_folders(range(150), "train/") | class_folders(range(150, 200), "test/")
    decoded, decode = set(), pixels.decode
    monkeypatch.setattr(
        pixels, "decode", lambda data, shape: decoded.add(data) or decode(data, shape)
    )
    steps = []
    images = load_images(write(files), max_samples=40, progress=lambda *step: steps.append(step))
    assert_labels_match_pixels(images, 40)
    assert len(decoded) == 40
    assert steps[-1][1:] == (40, 40)
    assert len(images.split.test) == 10
    assert numbers_in(images)[images.split.test].min() >= 150
    assert "40 of 200 images" in told(images)


def test_the_seed_decides_the_sample_of_a_folder_and_its_zip_alike(tmp_path):
    folder, archive = (
        write(tmp_path / "a", class_folders()) for write in (write_folder, write_zip)
    )
    first = load_images(folder, max_samples=20).files
    assert first == load_images(archive, max_samples=20).files
    assert first != load_images(folder, max_samples=20, random_state=1).files


def test_a_held_out_copy_of_a_training_image_moves_to_its_side(write):
    files = class_folders(range(30), "train/") | class_folders(range(27, 40), "test/")
    images = load_images(write(files))
    assert_on_one_side(images.split, numbers_in(images))
    assert sorted(numbers_in(images)[images.split.test]) == list(range(30, 40))
    assert "3 held-out duplicates moved" in told(images)


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({}, {}, "no images in pets"),
        (class_folders(range(0, 60, 2)), {}, "pets.*only one class, 'cat'"),
        (class_folders(range(6)), {}, "Too few images: pets.* has 6"),
        (flat_folder(prefix=""), {}, "have no labels"),
        (flat_folder(prefix="train/") | flat_folder(prefix="test/"), {}, "have no labels"),
        (dict.fromkeys(class_folders(), b"?"), {}, "None of the images can be read"),
        (class_folders(range(20)) | {"cat/000.png": b"?"}, {}, "has 19 .*cat/000.png: skipped"),
        (class_folders(range(0, 60, 2)) | {"dog/a.png": b"?"}, {}, "same label"),
        (dict.fromkeys(class_folders(), numbered(1)), {}, "only 1 distinct image"),
        (
            class_folders(range(30), "train/a ") | class_folders(range(30, 40), "test/b "),
            {},
            "No class of the test images",
        ),
        (class_folders(), {"group": "person"}, "add a labels.csv"),
        (class_folders(), {"size": 0}, "as a size"),
        (class_folders(), {"max_samples": 5}, "at least 20"),
        (class_folders(), {"size": (10**6, 10**6)}, "GB of memory.*Lower `size`"),
        (
            {f"{n % 15}/{n}.png": numbered(n) for n in range(45)},
            {"max_samples": 20},
            "Raise `max_samples` to at least 30",
        ),
    ],
)
def test_unusable_sets_are_refused_with_the_cause(write, files, options, cause):
    with pytest.raises(InputError, match=cause):
        load_images(write(files), **options)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.zip", "as an archive"), ("a.npz", "as an archive"), ("a.parquet", "as Parquet")],
)
def test_a_damaged_or_absent_file_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match="no file or folder"):
        load_images(tmp_path / name)
    (tmp_path / name).write_text("<html>")
    with pytest.raises(InputError, match=cause):
        load_images(tmp_path / name)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_UNPACKED_BYTES", "unpacks to .* over the limit"),
        ("MAX_FILE_BYTES", "over the limit of .* a file"),
        ("MAX_CLASSES", "2 classes, over the limit"),
        ("MAX_MEMORY_BYTES", "of memory"),
    ],
)
def test_limits_are_enforced(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=cause):
        load_images(write_zip(tmp_path / "pets", class_folders()))


def test_rare_classes_are_kept(write):
    files = {f"{class_of(n) if n > 5 else n}/{n}.png": numbered(n) for n in range(40)}
    images = load_images(write(files), max_samples=20)
    assert len(set(images.target.values[images.split.train])) == len(images.target.classes) == 8


def test_head_poses_are_two_targets_grouped_by_person(public_data):
    images = load_images(
        public_data / "headpose.zip", target=["pan", "tilt"], group="person", max_samples=300
    )
    assert images.images.shape == (300, 48, 64, 1)
    assert images.target.values.shape == (300, 2)
    assert_on_one_side(images.split, images.groups)
