"""A study goes on with the pixels that it began with, though they are now read differently."""

from dataclasses import replace

import imagecodecs
import numpy as np
import pytest
import tifffile

from infolens import InputError
from infolens.kinds.image.levels import PixelRange
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from infolens.studies.search.study.folder import open_study
from infolens.studies.search.study.records import Settings
from tests.datasets.pictures import write_folder
from tests.search.studies import pictures

SETTINGS = Settings(["rgb"], ["dense"], None, "random", 0)


def resumed(folder, data, earlier_pixels):
    with open_study(folder, replace(data, images=earlier_pixels), SETTINGS) as study:
        study.begin([], [])
    with open_study(folder, data, SETTINGS) as study:
        return study.data


@pytest.mark.parametrize(("factor", "dtype"), [(200, np.float32), (1, np.uint8)])
def test_wide_integers_stay_unscaled(tmp_path, factor, dtype):
    images, labels = pictures()
    words = images.astype(np.uint16) * factor
    data = resumed(tmp_path, image_set_from_arrays(words, labels), words.astype(dtype))
    np.testing.assert_array_equal(data.images, words.astype(dtype), strict=True)
    assert data.white == 1
    changed = image_set_from_arrays(words + 1, labels)
    with pytest.raises(InputError, match="pixels changed"), open_study(tmp_path, changed, SETTINGS):
        pass


def test_deep_colour_keeps_its_high_byte(tmp_path):
    images, labels = pictures()
    deep = {f"{labels[n]}/{n}.png": images[n].astype(np.uint16) * 16 for n in range(60)}
    files = {name: imagecodecs.png_encode(values) for name, values in deep.items()}
    data = load_images(write_folder(tmp_path / "set", files))
    high_bytes = np.array([deep[file] >> 8 for file in data.files], dtype=np.uint8)
    np.testing.assert_array_equal(resumed(tmp_path / "study", data, high_bytes).images, high_bytes)


def test_deep_files_keep_their_scale_and_one_with_nan_stays_out(tmp_path):
    images, labels = pictures()
    kelvin = {f"{labels[n]}/{n}.tif": 290 + images[n, ..., :1] / np.float32(16) for n in range(60)}
    for name, values in kelvin.items():
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(tmp_path / "set" / name, values[..., 0])
    then = load_images(tmp_path / "set")
    halved = np.array([kelvin[file] / 2 for file in then.files]).astype(np.uint8)
    with open_study(tmp_path / "study", replace(then, images=halved), SETTINGS) as study:
        study.begin([], [])

    values[0, 0] = np.nan
    tifffile.imwrite(tmp_path / "set" / str(labels[0]) / "00.tif", values[..., 0])
    now = load_images(tmp_path / "set")
    with open_study(tmp_path / "study", now, SETTINGS) as study:
        np.testing.assert_array_equal(study.data.images, halved)
        assert (len(now.files), study.data.files) == (61, then.files)
        assert study.data.pixel_range == PixelRange((0.0,), (512.0,))
