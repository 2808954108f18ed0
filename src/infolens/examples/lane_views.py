"""What the car's camera sees of a road. Everything but the road's shape is drawn at random."""

import numpy as np
from PIL import Image

from infolens.core.arrays import Array, Floats
from infolens.examples.lanes import LANE_WIDTH, Road

HEIGHT, WIDTH = 120, 160

_ROWS = np.arange(HEIGHT, dtype=np.float32)[:, None] - (HEIGHT - 1) / 2
_COLUMNS = np.arange(WIDTH, dtype=np.float32)[None, :] - (WIDTH - 1) / 2
_FARTHEST = 8.0
_TEXTURE_CELLS = 64


def render(road: Road, rng: np.random.Generator) -> Array:
    """One view, as uint8 of shape (120, 160, 3)."""
    x, y, sky = _ground_points(rng)
    image = _ground(road, x, y, rng)
    _add_sky(image, x, sky, rng)
    _add_clutter(image, int(sky.sum(axis=0).mean()), rng)
    return _expose(image, rng)


def _ground_points(rng: np.random.Generator) -> tuple[Floats, Floats, Array]:
    """Where each pixel's ray meets the ground, and which rays miss it, for a pinhole camera."""
    height = rng.uniform(0.14, 0.18)
    pitch, roll = np.radians(rng.uniform(16, 22)), np.radians(rng.uniform(-2, 2))
    focal = WIDTH / 2 / float(np.tan(np.radians(rng.uniform(80, 92)) / 2))
    right = (_COLUMNS * float(np.cos(roll)) - _ROWS * float(np.sin(roll))) / focal
    down = (_COLUMNS * float(np.sin(roll)) + _ROWS * float(np.cos(roll))) / focal
    cos, sin = float(np.cos(pitch)), float(np.sin(pitch))
    descent = sin + down * cos
    reach = height / np.maximum(descent, height / _FARTHEST)
    return reach * (cos - down * sin), -reach * right, descent < height / _FARTHEST


def _ground(road: Road, x: Floats, y: Floats, rng: np.random.Generator) -> Floats:
    """Planes (3, height, width) of a two-lane road, with the car in its right-hand lane."""
    along, across = road.lane_coordinates(x, y)
    blur = np.abs(np.gradient(across, axis=0)) + np.abs(np.gradient(across, axis=1)) + 1e-6

    def band(centre: float, width: float) -> Floats:
        """The share of each pixel that a band along the road covers."""
        cover: Floats = np.clip((width / 2 - np.abs(across - centre)) / blur + 0.5, 0, 1)
        cover *= np.minimum(1, width / blur)
        return cover

    line, period = rng.uniform(0.02, 0.035), rng.uniform(0.1, 0.16)
    dashes = np.sin(along * (2 * np.pi / period) + rng.uniform(0, 2 * np.pi)) > -0.3
    edges = band(-LANE_WIDTH / 2, 1.4 * line) + band(1.5 * LANE_WIDTH, 1.4 * line)
    image = np.empty((3, HEIGHT, WIDTH), dtype=np.float32)
    image[:] = _colour(rng, (0.32, 0.42, 0.24), 0.16)
    image *= 1 + rng.uniform(0.05, 0.3) * _texture(x, y, rng)
    asphalt = _colour(rng, (0.22, 0.22, 0.23), 0.03) * rng.uniform(0.5, 1.6)
    _paint(image, asphalt, band(LANE_WIDTH / 2, 2 * LANE_WIDTH + 3 * line))
    _paint(image, _colour(rng, (0.88, 0.88, 0.86), 0.08), edges)
    _paint(image, _colour(rng, (0.88, 0.76, 0.18), 0.1), band(LANE_WIDTH / 2, line) * dashes)
    image *= 1 + rng.uniform(0.02, 0.15) * _texture(x, y, rng)
    return image


def _add_sky(image: Floats, distance: Floats, sky: Array, rng: np.random.Generator) -> None:
    colour = _colour(rng, (0.58, 0.7, 0.85), 0.15)
    haze = np.minimum(distance / rng.uniform(6, 16), 1)
    _paint(image, colour, np.where(sky, 1, haze))


def _add_clutter(image: Floats, horizon: int, rng: np.random.Generator) -> None:
    """Blocks that stand near the horizon, as buildings and signs do."""
    for _ in range(rng.integers(3, 12)):
        left, base = rng.integers(-10, WIDTH), horizon + rng.integers(0, 6)
        top, right = base - rng.integers(4, 30), left + rng.integers(11, 30)
        colour = _colour(rng, (0.45, 0.42, 0.4), 0.25)
        image[:, max(top, 0) : base, max(left, 0) : right] = colour


def _expose(image: Floats, rng: np.random.Generator) -> Array:
    """Apply uneven, tinted light and the sensor's noise."""
    coarse = Image.fromarray(rng.uniform(0.75, 1.15, (3, 4)).astype(np.float32))
    image *= np.asarray(coarse.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))
    image *= _colour(rng, (1, 1, 1), 0.1) * rng.uniform(0.6, 1.25)
    image += rng.uniform(0.005, 0.03) * rng.standard_normal(image.shape, dtype=np.float32)
    levels: Array = np.clip(image * 255 + 0.5, 0, 255).astype(np.uint8)
    return np.moveaxis(levels, 0, -1)


def _texture(x: Floats, y: Floats, rng: np.random.Generator) -> Floats:
    """Random tiles in [-1, 1], fixed to the ground at an angle that tells nothing of the road."""
    tiles = rng.uniform(-1, 1, (_TEXTURE_CELLS, _TEXTURE_CELLS)).astype(np.float32)
    angle, density = rng.uniform(0, np.pi), rng.uniform(8, 60)
    cos, sin = float(density * np.cos(angle)), float(density * np.sin(angle))
    rows = np.floor(x * cos - y * sin).astype(np.int32) & (_TEXTURE_CELLS - 1)
    columns = np.floor(x * sin + y * cos).astype(np.int32) & (_TEXTURE_CELLS - 1)
    texture: Floats = tiles.take(rows * _TEXTURE_CELLS + columns)
    return texture


def _colour(rng: np.random.Generator, usual: tuple[float, float, float], spread: float) -> Floats:
    return (usual + rng.uniform(-spread, spread, 3)).astype(np.float32)[:, None, None]


def _paint(image: Floats, colour: Floats, cover: Floats) -> None:
    image += (colour - image) * cover
