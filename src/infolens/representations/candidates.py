"""The table of representations, and the names of candidates made from them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from infolens.core.errors import InputError, check_choice
from infolens.core.notes import Note
from infolens.representations import colour, spatial
from infolens.representations.normalisation import NORMALISATIONS
from infolens.representations.pixels import Batches
from infolens.representations.steps import Step


@dataclass(frozen=True)
class ImageMap:
    """A representation: how to fit its steps, and how to describe it."""

    fit: Callable[[Batches], list[Step]]
    summary: str
    needs_colour: bool = False
    most_channels: float = math.inf

    def suits(self, channels: int) -> bool:
        """Whether the map is of use, and affordable, with so many channels."""
        return channels == 3 if self.needs_colour else channels <= self.most_channels


MAPS = {
    "rgb": ImageMap(lambda pixels: [], "the pixels as they are"),
    "ycbcr": ImageMap(colour.ycbcr, "brightness and two colour differences", needs_colour=True),
    "prec": ImageMap(colour.prec, "decorrelated colour channels", needs_colour=True),
    "lab": ImageMap(colour.lab, "perceptual lightness and colour", needs_colour=True),
    "dct": ImageMap(spatial.dct, "frequencies of the whole image"),
    "block-dct": ImageMap(spatial.block_dct, "frequencies of 8×8 blocks"),
    "dct-channels": ImageMap(spatial.dct_channels, "block frequencies as channels"),
    "haar": ImageMap(spatial.haar, "Haar wavelets"),
    "zca": ImageMap(spatial.zca, "whitened 5×5 patches", most_channels=32),
    "shuffle": ImageMap(spatial.shuffle, "shuffled pixels, as a control"),
}

BASELINE = "rgb"
DEFAULT_CANDIDATES = (*MAPS, "dct+std", "block-dct+std")


def parse_candidate(name: str) -> tuple[ImageMap, str]:
    """The map and the normalisation suffix in a name such as "block-dct+std"."""
    base, plus, suffix = str(name).partition("+")
    check_choice("representation", base, MAPS)
    if plus:
        check_choice("normalisation", plus + suffix, [key for key in NORMALISATIONS if key])
    return MAPS[base], plus + suffix


def usable_candidates(
    names: Sequence[str] | None, channels: int
) -> tuple[list[str], tuple[Note, ...]]:
    """The named candidates, or the default ones, less those that do not suit the channels."""
    names = list(dict.fromkeys(DEFAULT_CANDIDATES if names is None else names))
    skipped = [name for name in names if not parse_candidate(name)[0].suits(channels)]
    reason = "the images are grey" if channels == 1 else f"the images have {channels} channels"
    if skipped and skipped == names:
        raise InputError(f"{', '.join(names)} cannot be used: {reason}. Try rgb or dct.")
    notes = (
        (Note("skipped-candidate", ", ".join(skipped), f"skipped: {reason}"),) if skipped else ()
    )
    return [name for name in names if name not in skipped], notes
