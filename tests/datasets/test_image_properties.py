"""Whatever is on disk gives a sound image set or an InputError, and no other exception."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from infolens import InputError
from infolens.datasets.images.decoding import decode
from infolens.datasets.images.loading import image_set_from_arrays, load_images
from tests.datasets.pictures import (
    assert_on_one_side,
    class_folders,
    csv,
    encoded,
    flat_folder,
    numbered,
    write_zip,
)
from tests.datasets.test_image_parquet import write_shard

NOISE = np.random.default_rng(0).integers(0, 256, (30, 5, 7, 3), dtype=np.uint8)
FOLDERS = st.lists(st.sampled_from(["train", "Test", "val", "cat", "é", ".git", ".."]), max_size=3)
CELLS = st.sampled_from(["", "a", "b", "1", "2", "-3", "2.5", "inf", "test", "train", "001.png"])
DAMAGE = st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=6)
TASKS = st.sampled_from([None, "classification", "regression"])


def check(load, *arguments, **options):
    try:
        result = load(*arguments, **options)
    except InputError:
        return
    assert len(result.images) == len(result.target) == len(result.files)
    assert result.images.shape[3] in (1, 3)
    assert np.isfinite(result.images).all()
    assert np.isfinite(result.target.values).all()
    assert_on_one_side(result.split, [image.tobytes() for image in result.images])


def check_files(files, **options):
    with tempfile.TemporaryDirectory() as folder:
        check(load_images, write_zip(Path(folder) / "set", files), **options)


def damaged(data, damage):
    data = bytearray(data)
    for position, byte in damage:
        data[position * 7919 % len(data)] = byte
    return bytes(data)


@given(st.lists(st.tuples(FOLDERS, st.integers(0, 20), st.integers(4, 20)), min_size=2, max_size=6))
def test_any_arrangement_of_folders(folders):
    files = {
        "/".join([*steps, f"{n}.png"]): numbered(n, (1 + n % 3, 2))
        for steps, first, count in folders
        for n in range(first, first + count)
    }
    check_files(files, max_samples=24)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8),
    st.sampled_from(["file,label,split", "file,label,by", "file,by,by", ",,", "file"]),
    st.sampled_from([None, "by"]),
    TASKS,
)
def test_any_label_file(cells, header, group, task):
    rows = [",".join([f"{n:03}.png", *cells[n % len(cells)]]) for n in range(30)]
    check_files(flat_folder(range(30)) | {"labels.csv": csv(header, rows)}, group=group, task=task)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM"]), DAMAGE)
def test_any_damage_to_an_image(format, damage):
    result = decode(lambda: damaged(encoded(NOISE[0], format), damage), (3, 4))
    assert result if isinstance(result, str) else result.pixels.shape[:2] == (3, 4)


@pytest.mark.parametrize("suffix", [".zip", ".npz", ".parquet"])
@given(DAMAGE)
def test_any_damage_to_an_archive(suffix, damage):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"set{suffix}"
        if suffix == ".zip":
            write_zip(path, class_folders(range(24)))
        elif suffix == ".npz":
            np.savez_compressed(path, images=NOISE // 128, labels=np.arange(30) % 2)
        else:
            write_shard(path, range(24))
        path.write_bytes(damaged(path.read_bytes(), damage))
        check(load_images, path)


@given(
    st.sampled_from(["u1", "?", "f2", "f8", ">i4"]),
    st.sampled_from([np.s_[:], np.s_[..., 0], np.s_[:, :1, :1], np.s_[..., :2]]),
    arrays.arrays(arrays.scalar_dtypes(), st.sampled_from([(30,), (30, 1), (30, 2), ()])),
    st.sampled_from([3, (2, 9), "native"]),
    TASKS,
)
def test_any_arrays(dtype, view, y, size, task):
    check(image_set_from_arrays, NOISE.astype(dtype)[view], y, size=size, task=task)
