"""The faults that benchmarks/image_audit.py plants in image sets.

The audit's thresholds were chosen on other ones. docs/benchmarks.md lists those.
"""

import io

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFont, ImageOps
from scipy.ndimage import gaussian_filter


def saved(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def scaled(image, factor, method=Image.Resampling.LANCZOS):
    return image.resize([round(factor * side) for side in image.size], method)


def cropped(image, kept, rng):
    """So much of each side, from a random place."""
    left, top = (int(rng.uniform(0, (1 - kept) * side)) for side in image.size)
    return image.crop((left, top, left + kept * image.width, top + kept * image.height))


COPIES = {
    "JPEG 25": lambda image: saved(image, quality=25),
    "JPEG 70, twice": lambda image: saved(Image.open(io.BytesIO(saved(image))), quality=70),
    "WebP 40": lambda image: saved(image, "WEBP", quality=40),
    "64 colours": lambda image: saved(image.convert("RGB").quantize(64), "PNG"),
    "0.6 of the size": lambda image: saved(scaled(image, 0.6, Image.Resampling.BOX), quality=80),
    "twice the size": lambda image: saved(scaled(image, 2, Image.Resampling.BICUBIC)),
    "mirrored and 0.9 of the size": lambda image: saved(scaled(ImageOps.mirror(image), 0.9)),
    "40 levels brighter": lambda image: saved(image.point(lambda v: min(v + 40, 255)), "PNG"),
    "gamma 1.3": lambda image: saved(image.point(lambda v: 255 * (v / 255) ** 1.3)),
    "mirrored and 1.2 times the contrast": lambda image: saved(
        ImageEnhance.Contrast(ImageOps.mirror(image)).enhance(1.2)
    ),
}

TURNS = {
    turn.name: lambda image, turn=turn: saved(image.transpose(turn), quality=70)
    for turn in Image.Transpose
    if turn is not Image.Transpose.FLIP_LEFT_RIGHT
}


def stamped(draw, opacity, colour="white"):
    """The fault that lays what `draw` draws over an image."""

    def stamp(image):
        mask = Image.new("L", image.size)
        draw(ImageDraw.Draw(mask), *image.size, round(255 * opacity))
        return saved(Image.composite(Image.new(image.mode, image.size, colour), image, mask))

    return stamp


def triangle(pen, width, height, ink):
    size = max(width, height) / 8
    corners = (width - 2, 2), (width - 2 - size, 2), (width - 2, 2 + size)
    pen.polygon(corners, fill=ink)


def bar(pen, width, height, ink):
    pen.rectangle((0.3 * width, 0.9 * height, 0.7 * width, 0.95 * height), fill=ink)


def credit(pen, width, height, ink):
    font = ImageFont.load_default(max(8, max(width, height) // 16))
    pen.text((3, 1), "photo", fill=ink, font=font)


def ring(pen, width, height, ink):
    radius = max(width, height) / 6
    pen.circle((width // 2, height // 2), radius, outline=ink, width=round(radius / 10) or 1)


def border(pen, width, height, ink):
    pen.rectangle((0, 0, width - 1, height - 1), outline=ink, width=max(width // 45, 1))


def with_camera(image):
    tags = Image.Exif()
    tags[ExifTags.Base.Model] = "Pocket 3"
    return saved(image, exif=tags)


# Each shortcut's fault, the share of the class that gets it, and words that must name it.
SHORTCUTS = {
    "a triangle at 30% opacity": (stamped(triangle, 0.3, "black"), 1, "fixed"),
    "a yellow triangle on half the class": (stamped(triangle, 1, "yellow"), 0.5, "fixed"),
    "a bar at 15% opacity": (stamped(bar, 0.15), 1, "fixed"),
    "a word at 15% opacity": (stamped(credit, 0.15, "magenta"), 1, "fixed"),
    "a word on half the class": (stamped(credit, 0.8, "red"), 0.5, "fixed"),
    "a ring in the middle at 35%": (stamped(ring, 0.35), 1, "fixed"),
    "a blue frame on half the class": (stamped(border, 0.5, "blue"), 0.5, "fixed"),
    "0.9 of the size on half the class": (lambda image: saved(scaled(image, 0.9)), 0.5, "size"),
    "cut to a tall shape": (
        lambda image: saved(image.crop((0, 0, image.height * 3 // 5, image.height))),
        1,
        "shape",
    ),
    "WebP on half the class": (lambda image: saved(image, "WEBP"), 0.5, "format"),
    "CMYK": (lambda image: saved(image.convert("CMYK")), 1, "mode"),
    "JPEG 85 among 75": (lambda image: saved(image, quality=85), 1, "JPEG"),
    "a camera on half the class": (with_camera, 0.5, "camera"),
}


def surfaces(count, lamps=60, side=128):
    """Blurred textures that are all different, each under one of a few uneven lights."""
    rng = np.random.default_rng(1)
    lights = gaussian_filter(rng.normal(size=(lamps, side, side)), (0, 60, 14), mode="wrap")
    for _ in range(count):
        light = lights[rng.integers(lamps)]
        texture = gaussian_filter(rng.normal(size=light.shape), rng.uniform(0.7, 5, 2))
        grey = rng.uniform(90, 160) + 25 * light / light.std() + rng.normal(0, 0.7, light.shape)
        grey += rng.uniform(2, 6) * texture / texture.std()
        yield Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def synthetic(count, side=32):
    """Smooth random pictures, which are all different."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        coarse = Image.fromarray(rng.integers(256, size=(6, 6, 3), dtype=np.uint8))
        yield coarse.resize((side, side), Image.Resampling.BICUBIC)
