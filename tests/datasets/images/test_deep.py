"""Colour of over 8 bits, and other numbers of bands."""

import io
import json

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import infolens as il
from infolens.core.errors import InputError
from infolens.data import limits
from infolens.kinds.image.arrays import array_range
from infolens.kinds.image.decoding import UnreadableError, decode, read_header, resize
from infolens.kinds.image.levels import PixelRange
from infolens.kinds.image.loading import image_set_from_arrays, load_images
from tests.datasets.pictures import class_folders, class_of, encoded, told, write_folder


def tiff(values, **options):
    buffer = io.BytesIO()
    if values.ndim == 3 and values.shape[-1] == 3:
        options = {"photometric": "rgb"} | options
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


@pytest.mark.parametrize("dtype", ["i1", "i2", "u2", "i4", "u4", "f2", "f4", "f8"])
@pytest.mark.parametrize("byteorder", ["<", ">"])
@pytest.mark.parametrize("options", [{}, {"compression": "deflate"}, {"bigtiff": True}])
def test_a_tiff_of_one_band_has_its_own_values(dtype, byteorder, options):
    values = np.array([[54, -82], [0, 100]]).astype(dtype)
    found = decode(tiff(values, byteorder=byteorder, **options)).pixels
    np.testing.assert_array_equal(found[..., 0], values.astype(np.float32))


@pytest.mark.parametrize("bands", [1, 3])
@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("u1", {"compression": "lerc"}),
        ("f4", {"compression": "lerc"}),
        ("u1", {"compression": "jpeg2000", "compressionargs": {"reversible": True}}),
        ("u2", {"compression": "jpeg2000", "compressionargs": {"reversible": True}}),
        ("u1", {"compression": "zstd"}),
        ("u1", {"bigtiff": True, "byteorder": ">"}),
    ],
)
def test_a_tiff_that_pillow_cannot_open_is_read(bands, dtype, options):
    values = noise(32, 32, bands, levels=256).astype(dtype)
    np.testing.assert_array_equal(decode(tiff(values.squeeze(), **options)).pixels, values)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_a_tiff_of_packed_values_is_read(bits):
    values = noise(4, 8, levels=2**bits)
    packed = int("".join(f"{value:0{bits}b}" for value in values.flat), 2).to_bytes(4 * bits)
    buffer = io.BytesIO(tiff(np.frombuffer(packed.ljust(64), "u2").reshape(4, 8), metadata=None))
    with tifffile.TiffFile(buffer) as file:
        file.pages.first.tags["BitsPerSample"].overwrite(bits)
        file.pages.first.tags["StripByteCounts"].overwrite(len(packed))
    np.testing.assert_array_equal(decode(buffer.getvalue()).pixels[..., 0], values)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (noise(8, 8, levels=2).astype(bool), {}),
        (noise(8, 8, levels=256).astype("u1"), {"photometric": "miniswhite"}),
        (noise(8, 8, levels=256).astype("u1"), {"colormap": noise(3, 256, levels=256) * 257}),
    ],
)
def test_a_picture_is_the_same_whichever_library_reads_it(values, options):
    by_pillow, by_tifffile = (decode(tiff(values, bigtiff=big, **options)) for big in (False, True))
    np.testing.assert_array_equal(by_tifffile.pixels, by_pillow.pixels)


@pytest.mark.parametrize(
    ("dtype", "missing", "declared"),
    [
        ("f4", np.nan, None),
        ("f4", np.inf, None),
        ("u2", 7, "7"),
        ("f8", -1.7e308, "-1.7e308"),
        ("f4", np.finfo("f4").max, "3.40282e+38"),
        ("f4", 9999.9, "9999,9"),
    ],
)
def test_missing_pixels_are_left_out_of_resizing(dtype, missing, declared):
    values = np.full((8, 8), 500, dtype)
    values[:, :4] = missing
    data = tiff(values, extratags=[(42113, "s", 0, declared, True)] if declared else [])
    np.testing.assert_allclose(decode(data, (1, 4)).pixels[0, :, 0], [np.nan, 500, 500, 500], 1e-5)
    assert decode(data).as_bytes(PixelRange((0.0,), (512.0,)))[0, 3:5, 0].tolist() == [0, 250]


def test_a_pixel_of_bytes_is_missing_only_where_all_its_bands_are():
    values = np.uint8([[(255, 255, 255)] * 4 + [(255, 100, 0)] * 4])
    found = decode(tiff(values, extratags=[(42113, "s", 0, "255", True)]), (1, 4))
    assert found.as_bytes()[0].tolist() == [[0, 0, 0], *[[255, 100, 0]] * 3]


def test_a_deep_negative_is_turned_positive():
    found = decode(tiff(65_535 - noise(8, 8), photometric="miniswhite")).pixels
    np.testing.assert_array_equal(found[..., 0], noise(8, 8))


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_thumbnail_is_not_taken_for_the_image(dtype):
    values, buffer = noise(8, 8, levels=256).astype(dtype), io.BytesIO()
    with tifffile.TiffWriter(buffer) as file:
        file.write(np.zeros((2, 2, 3), np.uint8), subfiletype=1, metadata=None)
        file.write(values, metadata=None)
    np.testing.assert_array_equal(decode(buffer.getvalue()).pixels[..., 0], values)


def spoilt(images, where, value):
    images = images.copy()
    images[where] = value
    return images


CLEAN = np.random.default_rng(0).normal(90, 15, (24, 16, 16)).round().astype(np.float32)


@pytest.mark.parametrize(
    "images",
    [
        spoilt(CLEAN, np.s_[7, 0, 0], 65_535),
        spoilt(CLEAN, np.s_[7, 0, 0], np.nan),
        spoilt(CLEAN, np.s_[:, 0, 0], 400 * CLEAN[:, 0, 0]),
        spoilt(CLEAN, np.s_[:, :3], -9999),
        spoilt(CLEAN, np.s_[::3, :2], -3.4e38),
        spoilt(CLEAN, np.s_[7], 1000 * CLEAN[7]),
        290 + CLEAN / 100,
        spoilt(290 + CLEAN / 100, np.s_[:, :3], 0),
        CLEAN * 1e-9,
        1e9 + CLEAN.astype(float),
        spoilt(10**9 + CLEAN.astype(np.int32), np.s_[:, :3], -9999),
        spoilt(np.stack([CLEAN, 1e9 + CLEAN.astype(float)], axis=-1), np.s_[7, 0, 0], np.nan),
        np.stack([CLEAN / 100, CLEAN, 290 + CLEAN / 100], axis=-1),
        spoilt(np.stack([CLEAN] * 5, axis=-1), np.s_[7, 0, 0], -9999),
    ],
)
@pytest.mark.parametrize("size", [16, 8])
def test_no_outlier_or_offset_flattens_the_other_pixels(tmp_path, images, size):
    found = in_written_order(load_images(write_set(tmp_path, images), size=size))
    expected = resize(np.moveaxis(CLEAN, 0, -1), (size, size))[size // 2 :, :, 8:]
    for band in np.moveaxis(found[8:, size // 2 :], (0, -1), (-1, 0)):
        assert np.corrcoef(band.ravel(), expected.ravel())[0, 1] > 0.98


def test_an_array_whose_values_float32_would_merge_is_refused():
    with pytest.raises(InputError, match="Subtract that offset"):
        image_set_from_arrays(1e9 + CLEAN.astype(float), np.arange(24) % 2)


def test_a_flat_background_with_rounding_errors_is_no_offset():
    images = spoilt(0.3 + 1e-16 * CLEAN.astype(float), np.s_[:, :2], CLEAN[:, :2] / 255)
    found = image_set_from_arrays(images, np.arange(24) % 2).images
    np.testing.assert_allclose(found[..., 0], images)


def test_small_bright_objects_keep_their_brightness(tmp_path):
    brightness = np.linspace(5000, 60_000, 24)
    images = spoilt(CLEAN, np.s_[:, 4:6, 4:6], brightness[:, None, None])
    found = in_written_order(load_images(write_set(tmp_path, images)))
    np.testing.assert_array_equal(found[:, 4, 4, 0], brightness // 256)


def test_an_array_with_a_hot_pixel_keeps_its_contrast_for_a_backbone():
    assert array_range(spoilt(CLEAN, np.s_[7, 0, 0], 65_535)[..., None]) == PixelRange((0,), (256,))
