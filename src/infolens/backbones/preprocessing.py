"""How a backbone expects its pixels, as its own files say."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from infolens.backbones.hub import CONFIG, PREPROCESSOR, read_settings

_USUAL_SIDE = 224
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


@dataclass(frozen=True)
class Preprocessing:
    """A backbone takes (pixel − `mean`) / `std` for each channel, with pixels from 0 to 255.

    It was trained on squares of `side` pixels, with blue first if `reversed_channels`. Where its
    files say nothing of this, ImageNet's figures are `assumed`.
    """

    mean: tuple[float, ...]
    std: tuple[float, ...]
    side: int
    reversed_channels: bool
    assumed: bool


def read_preprocessing(folder: Path) -> Preprocessing:
    """The preprocessing of the backbone in `folder`."""
    config = read_settings(folder / CONFIG)
    own = read_settings(folder / PREPROCESSOR) or _from_timm(config)
    settings = _IMAGENET | own
    # MobileViT turns the channels round and, without saying so, does not normalise them.
    reversed_channels = bool(settings.get("do_flip_channel_order"))
    normalised = settings.get("do_normalize", not reversed_channels)
    mean, std = (settings["image_mean"], settings["image_std"]) if normalised else (0, 1)
    scale = settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 1
    return Preprocessing(
        mean=tuple((np.atleast_1d(mean) / scale).tolist()),
        std=tuple((np.atleast_1d(std) / scale).tolist()),
        side=_side(own.get("crop_size") or own.get("size") or config.get("image_size")),
        reversed_channels=reversed_channels,
        assumed=bool(normalised) and "image_mean" not in own,
    )


def _from_timm(config: dict[str, Any]) -> dict[str, Any]:
    if (timm := config.get("pretrained_cfg")) is None:
        return {}
    return {"image_mean": timm["mean"], "image_std": timm["std"], "size": timm["input_size"][1:]}


def _side(size: Any) -> int:
    """A size is a number, a pair of numbers, or a dict such as {"shortest_edge": 224}."""
    sides = list(size.values()) if isinstance(size, dict) else np.atleast_1d(size)
    return int(min(filter(None, sides), default=_USUAL_SIDE))
