"""Sound input always gives a sound image set. Any other gives one too, or an InputError."""

import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from infolens import InputError
from infolens.kinds.image.decoding import UnreadableError, decode
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from tests.datasets.images.test_parquet import write_shard
from tests.datasets.pictures import (
    assert_labels_match_pixels,
    assert_on_one_side,
    class_folders,
    class_of,
    csv,
    encoded,
    flat_folder,
    numbered,
    write_zip,
)

NOISE = np.random.default_rng(0).integers(0, 256, (30, 5, 7, 3), dtype=np.uint8)
FOLDERS = st.lists(st.sampled_from(["train", "Test", "val", "cat", "é", ".git", ".."]), max_size=3)
CELLS = st.sampled_from(["", "a", "b", "1", "2", "-3", "2.5", "inf", "test", "train", "001.png"])
DAMAGE = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=6)
TASKS = st.sampled_from([None, "classification", "regression"])
PIXEL_TYPES = st.sampled_from(["u1", "f2", "f8", ">i4"])
SIZES = st.sampled_from([3, (2, 9), "native"])


def assert_sound(images):
    assert len(images.images) == len(images.target) == len(images.files)
    assert np.isfinite(images.images).all()
    assert np.isfinite(images.target.values).all()
    assert_on_one_side(images.split, [image.tobytes() for image in images.images])


def load_files(files, **options):
    with tempfile.TemporaryDirectory() as folder:
        return load_images(write_zip(Path(folder) / "set", files), **options)


def damaged(data, damage):
    data = bytearray(data)
    for position, byte in damage:
        data[position * 7919 % len(data)] = byte
    return bytes(data)


@given(
    st.sampled_from(["", "download/", "é/data/"]),
    st.lists(st.sampled_from(["train/", "Test/", "val/"]), unique=True),
    st.lists(st.sampled_from(["", "indoors/", "a/b/"]), min_size=1, max_size=3),
)
def test_class_folders_load_however_they_are_wrapped_split_and_nested(top, parts, subfolders):
    files = {}
    for n in range(36):
        part = parts[n // 2 % len(parts)] if parts else ""
        subfolder = subfolders[n % len(subfolders)]
        files[f"{top}{part}{class_of(n)}/{subfolder}{n}.png"] = numbered(n, (1 + n % 3, 2))
    images = load_files(files, max_samples=24)
    assert_sound(images)
    assert_labels_match_pixels(images, 24)


@given(st.permutations(range(30)), st.permutations(["file", "label", "by"]), st.booleans())
def test_a_label_file_loads_in_any_order_of_rows_and_columns(numbers, header, grouped):
    cells = [{"file": f"{n:03}.png", "label": class_of(n), "by": f"p{n // 4}"} for n in numbers]
    text = csv(",".join(header), [",".join(map(row.get, header)) for row in cells])
    files = flat_folder(range(30)) | {"labels.csv": text}
    images = load_files(files, group="by" if grouped else None)
    assert_sound(images)
    assert_labels_match_pixels(images, 30)


@given(PIXEL_TYPES, st.sampled_from([np.s_[:], np.s_[..., 0]]), SIZES, TASKS)
def test_arrays_of_any_numeric_type_load(dtype, view, size, task):
    y = np.arange(30) % 3
    images = image_set_from_arrays(NOISE.astype(dtype)[view], y, size=size, task=task)
    assert_sound(images)
    np.testing.assert_array_equal(images.target.values.ravel(), y)


@given(st.lists(st.tuples(FOLDERS, st.integers(0, 20), st.integers(4, 20)), min_size=2, max_size=6))
def test_odd_folders_raise_nothing_but_input_errors(folders):
    files = {
        "/".join([*steps, f"{n}.png"]): numbered(n, (1 + n % 3, 2))
        for steps, first, count in folders
        for n in range(first, first + count)
    }
    with suppress(InputError):
        assert_sound(load_files(files, max_samples=24))


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8),
    st.sampled_from(["file,label,split", "file,label,by", "file,by,by", ",,", "file"]),
    st.sampled_from([None, "by"]),
    TASKS,
)
def test_odd_label_files_raise_nothing_but_input_errors(cells, header, group, task):
    rows = [",".join([f"{n:03}.png", *cells[n % len(cells)]]) for n in range(30)]
    files = flat_folder(range(30)) | {"labels.csv": csv(header, rows)}
    with suppress(InputError):
        assert_sound(load_files(files, group=group, task=task))


@given(
    PIXEL_TYPES | st.just("?"),
    st.sampled_from([np.s_[:], np.s_[..., 0], np.s_[:, :1, :1], np.s_[..., :2]]),
    arrays.arrays(arrays.scalar_dtypes(), st.sampled_from([(30,), (30, 1), (30, 2), ()])),
    SIZES,
    TASKS,
)
def test_odd_arrays_raise_nothing_but_input_errors(dtype, view, y, size, task):
    with suppress(InputError):
        assert_sound(image_set_from_arrays(NOISE.astype(dtype)[view], y, size=size, task=task))


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM"]), DAMAGE)
def test_a_damaged_image_gives_pixels_or_a_reason(format, damage):
    with suppress(UnreadableError):
        assert decode(damaged(encoded(NOISE[0], format), damage), (3, 4)).pixels.shape[:2] == (3, 4)


@pytest.mark.parametrize("suffix", [".zip", ".npz", ".parquet"])
@given(DAMAGE)
def test_a_damaged_archive_raises_nothing_but_input_errors(suffix, damage):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"set{suffix}"
        if suffix == ".zip":
            write_zip(path, class_folders(range(24)))
        elif suffix == ".npz":
            np.savez_compressed(path, images=NOISE // 128, labels=np.arange(30) % 2)
        else:
            write_shard(path, range(24))
        path.write_bytes(damaged(path.read_bytes(), damage))
        with suppress(InputError):
            assert_sound(load_images(path))
