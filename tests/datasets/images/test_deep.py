"""Colour of over 8 bits, and other numbers of bands."""

import io
import json

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import infolens as il
from infolens.data import limits
from infolens.kinds.image.decoding import UnreadableError, decode, read_header
from infolens.kinds.image.loading import load_images
from tests.datasets.pictures import class_folders, class_of, encoded, told, write_folder


def tiff(values, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, values, **options)
    return buffer.getvalue()


def noise(*shape, levels=1024):
    return np.random.default_rng(0).integers(levels, size=shape, dtype=np.uint16)


def write_set(root, images, encode=tiff, suffix="tif"):
    files = {f"{class_of(n)}/{n:03}.{suffix}": encode(image) for n, image in enumerate(images)}
    return write_folder(root, files)


def in_written_order(data):
    return data.images[np.argsort([file[4:] for file in data.files])]


@pytest.mark.parametrize(
    ("suffix", "encode"),
    [
        ("tif", tiff),
        ("tif", lambda values: tiff(values, compression="lzw")),
        ("png", imagecodecs.png_encode),
        ("jp2", lambda values: imagecodecs.jpeg2k_encode(values, reversible=True)),
        ("ppm", lambda values: b"P6 5\n# a remark\n6 65535\n" + values.astype(">u2").tobytes()),
    ],
)
def test_ten_bit_colour_keeps_256_levels(tmp_path, suffix, encode):
    images = noise(20, 6, 5, 3)
    data = load_images(write_set(tmp_path, images, encode, suffix))
    np.testing.assert_array_equal(in_written_order(data), images // 4)
    assert "0 to 1024 became 256 levels" in told(data)


def planes(values):
    return np.moveaxis(values, -1, 0)


@pytest.mark.parametrize("bands", [2, 4, 13])
@pytest.mark.parametrize(
    "encode",
    [
        tiff,
        lambda values: tiff(values, photometric="minisblack", planarconfig="contig", metadata=None),
        lambda values: tiff(planes(values), photometric="minisblack", planarconfig="separate"),
        lambda values: tiff(planes(values), photometric="minisblack"),
        lambda values: tiff(planes(values), imagej=True, metadata={"axes": "CYX"}),
    ],
)
def test_every_band_is_read_however_the_tiff_stores_them(bands, encode):
    values = noise(16, 15, bands)
    np.testing.assert_array_equal(decode(encode(values)).pixels, values)
    header = read_header(encode(values))
    assert (header.height, header.width, header.mode) == (16, 15, f"{bands} x uint16")


def test_each_band_has_its_own_scale_and_a_file_with_other_bands_is_skipped(tmp_path):
    levels = noise(21, 8, 8, 5, levels=256)
    images = list(levels * np.array([1e-4, 1, 1, 1, 200], np.float32) - np.float32(0.01))
    data = load_images(write_set(tmp_path, [*images[:20], images[20][..., :2]]))
    np.testing.assert_allclose(in_written_order(data), levels[:20], atol=1)
    assert "cat/020.tif: skipped: it has 2 bands, and most images have 5" in told(data)


def test_colour_with_a_spare_band_among_ordinary_files_keeps_its_colour(tmp_path):
    values = noise(6, 8, 4, levels=256).astype(np.uint8)
    odd = {"cat/z.tif": tiff(values, photometric="rgb", extrasamples=["unspecified"])}
    data = load_images(write_folder(tmp_path, class_folders() | odd))
    np.testing.assert_array_equal(data.images[data.files.index("cat/z.tif")], values[..., :3])


@pytest.mark.parametrize("encode", [tiff, imagecodecs.png_encode])
def test_a_deep_black_shape_on_a_transparent_ground_survives(encode):
    layer = np.zeros((8, 8, 4), np.uint16)
    layer[..., 3] = 65_535 * np.eye(8)
    np.testing.assert_array_equal(decode(encode(layer)).as_bytes()[..., 0], 128 * (1 - np.eye(8)))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_deep_colour_is_turned_upright_as_pillow_turns_bytes(orientation):
    values = noise(4, 6, 3, levels=256)
    exif = Image.Exif()
    exif[274] = orientation
    with Image.open(io.BytesIO(encoded(values.astype(np.uint8), exif=exif))) as image:
        expected = ImageOps.exif_transpose(image)
    data = tiff(values, extratags=[(274, "H", 1, orientation)])
    np.testing.assert_array_equal(decode(data).pixels, expected)


def test_the_pages_of_a_document_are_frames_and_not_bands():
    pages = [Image.new("L", (8, 8), level) for level in (10, 20, 30, 40)]
    result = decode(encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:]))
    assert (result.pixels.shape, result.pixels.max(), result.has_more_frames) == (
        (8, 8, 1),
        10,
        True,
    )


@pytest.mark.parametrize("limit", ["MAX_BANDS", "MAX_VALUES", "MAX_PIXELS"])
def test_a_tiff_past_a_limit_is_refused_from_its_header(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 12)
    without_pixels = tiff(noise(32, 32, 13), planarconfig="contig")[:-9000]
    with pytest.raises(UnreadableError, match="limit of 12"):
        decode(without_pixels)


def test_a_signal_in_the_last_band_is_found_and_reported(tmp_path):
    images = noise(60, 14, 14, 13)
    images[::2, :, :, 12] += 2000
    analysis = il.analyze(write_set(tmp_path, images), score="omi", representations=["rgb"])
    assert json.loads(analysis.to_json())["task"]["information"] > 0.8
    analysis.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "13 bands" in page
    assert "in colour" not in page
