import struct

import numpy as np
import pytest
from PIL import Image

from infolens.data import limits
from infolens.kinds.image.decoding import UnreadableError, decode
from infolens.kinds.image.loading import load_images
from tests.datasets.pictures import (
    class_folders,
    class_of,
    encoded,
    numbered,
    told,
    write_folder,
)

NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype=np.uint8)
ORIENTATION = 0x0112


def load_among_others(tmp_path, name, data, shape):
    files = class_folders(range(20)) | {f"cat/{name}": data}
    images = load_images(write_folder(tmp_path, files), size=shape)
    return images.images[images.files.index(f"cat/{name}")], told(images)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_orientation_6_turns_the_image_clockwise(format):
    stored = np.zeros((20, 40), dtype=np.uint8)
    stored[:, :20] = 255
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    result = decode(encoded(stored, format, exif=exif), (40, 20))
    assert result.native == (40, 20)
    np.testing.assert_allclose(result.pixels[..., 0], np.rot90(stored, -1), atol=25)


def test_a_camera_tag_of_the_wrong_type_does_not_lose_the_image():
    orientation = struct.pack("<HHII", ORIENTATION, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + resolution_as_text + bytes(4)
    assert decode(encoded(NOISE[:20, :40], "JPEG", exif=exif), (4, 2)).native == (40, 20)


@pytest.mark.parametrize(
    ("dtype", "step", "format"),
    [
        ("u2", 257, "PNG"),
        ("u2", 256, "TIFF"),
        (">u2", 257, "TIFF"),
        ("u2", 16, "PNG"),
        ("u2", 1, "PNG"),
        ("i4", 257, "TIFF"),
        ("f4", 1 / 255, "TIFF"),
    ],
)
def test_a_deep_ramp_keeps_its_256_levels(tmp_path, dtype, step, format):
    ramp = (np.arange(256).reshape(16, 16) * step).astype(dtype)
    pixels, notes = load_among_others(tmp_path, f"ramp.{format}", encoded(ramp, format), (16, 16))
    assert pixels[..., 0].ravel().tolist() == list(range(256))
    assert "1 image of over 8 bits" in notes


def test_deep_images_share_one_scale(tmp_path):
    files = {
        f"{class_of(n)}/{n:03}.png": encoded(np.full((4, 4), 2560 * n, dtype=np.uint16))
        for n in range(20)
    }
    images = load_images(write_folder(tmp_path, files))
    assert sorted(images.images[:, 0, 0, 0]) == list(range(0, 200, 10))


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_shape_on_a_transparent_ground_survives(tmp_path, mode, level):
    shape = np.eye(8, dtype=bool)
    layer = np.dstack([np.full((8, 8, 3), level), 255 * shape]).astype(np.uint8)
    data = encoded(Image.fromarray(layer).convert(mode))
    pixels, notes = load_among_others(tmp_path, "shape.png", data, (8, 8))
    np.testing.assert_allclose(pixels[..., 0], np.where(shape, level, 128), atol=2)
    assert "1 image laid on a mid-grey ground" in notes


@pytest.mark.parametrize(
    ("mode", "name", "format", "colour"),
    [
        ("P", "a.GIF", "GIF", (204, 51, 102)),
        ("P", "a.PNG", "PNG", (204, 51, 102)),
        ("CMYK", "a.JPG", "JPEG", (204, 51, 102)),
        ("CMYK", "a.Tiff", "TIFF", (204, 51, 102)),
        ("RGB", "really-a-png.jpeg", "PNG", (204, 51, 102)),
        ("L", "a.bmp", "BMP", (77, 77, 77)),
        ("1", "a.png", "PNG", (255, 255, 255)),
    ],
)
def test_other_modes_among_rgb_keep_their_colours(tmp_path, mode, name, format, colour):
    data = encoded(Image.new("RGB", (8, 8), colour).convert(mode), format)
    pixels, _ = load_among_others(tmp_path, name, data, (8, 8))
    np.testing.assert_allclose(pixels[4, 4], colour, atol=3)


def test_only_an_all_grey_set_gets_one_channel(tmp_path):
    files = {f"{class_of(n)}/{n:03}.png": encoded(np.full((4, 4, 3), n, "u1")) for n in range(20)}
    grey = load_images(write_folder(tmp_path, files)).images
    assert grey.shape == (20, 4, 4, 1)
    mixed = load_images(write_folder(tmp_path, {"dog/last.png": numbered(9)})).images
    np.testing.assert_array_equal(mixed[:20], grey.repeat(3, axis=-1))


def test_a_jpeg_decoded_at_reduced_scale_is_close_to_the_full_decoding(tmp_path):
    Image.fromarray(NOISE).resize((1001, 750), Image.Resampling.BICUBIC).save(tmp_path / "a.jpg")
    with Image.open(tmp_path / "a.jpg") as image:
        full = np.asarray(image.resize((64, 48), Image.Resampling.BILINEAR), dtype=float)
    result = decode((tmp_path / "a.jpg").read_bytes(), (48, 64))
    assert result.native == (750, 1001)
    assert np.abs(result.pixels - full).mean() < 0.15 * full.std()


@pytest.mark.parametrize(
    ("size", "shape"),
    [(64, (20, 40)), (10, (5, 10)), ((30, 7), (30, 7)), ("native", (20, 40)), (1, (1, 1))],
)
def test_mixed_sizes_come_to_one_stated_size(tmp_path, size, shape):
    natives = [(20, 40), (20, 40), (20, 40), (90, 30), (5, 5)]
    files = {f"{class_of(n)}/{n}.png": numbered(n, natives[n % 5]) for n in range(20)}
    images = load_images(write_folder(tmp_path, files), size=size)
    assert images.images.shape == (20, *shape, 3)
    assert f"size: {shape[0]}x{shape[1]} (height x width)" in told(images)
    assert "from 3 sizes, 5x5 to 90x30" in told(images)


def test_damaged_files_are_skipped_named_and_counted(tmp_path):
    jpeg = encoded(NOISE, "JPEG")
    bad = {"cat/half.jpg": jpeg[: len(jpeg) // 2], "cat/empty.png": b"", "bird/page.jpg": b"<html>"}
    images = load_images(write_folder(tmp_path, class_folders() | bad))
    assert len(images.files) == 40
    assert images.target.classes == ("cat", "dog")
    assert "cat/half.jpg: skipped: image file is truncated" in told(images)
    assert "bird/page.jpg: skipped: the file is not an image" in told(images)
    assert "3 files skipped" in told(images)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    header_only = f"P5 {side} {side} 255\n".encode()
    with pytest.raises(UnreadableError, match=f"limit of {limits.MAX_PIXELS:,} pixels"):
        decode(header_only, (8, 8))
