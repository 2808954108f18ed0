"""What a file's header says that should have nothing to do with its label."""

import math

from infolens.kinds.contents import Cue

_STANDARD_TABLE_SUM = 3688  # The JPEG standard's table for brightness, which is quality 50.


def _quality(table_sum: int) -> str:
    """The setting with which the usual JPEG library makes a table of this coarseness."""
    percent = 100 * table_sum / _STANDARD_TABLE_SUM
    return f"{100 - percent / 2 if percent <= 100 else 5000 / percent:.0f}"


_SAME_PIPELINE = "Export every class from its source files in the same way"
HEADER_CUES = (
    Cue(
        "image size",
        lambda header: max(header.width, header.height),
        "have a longer side of {} pixels",
        "Collect every class at the same sizes, or shrink all images to the smallest size.",
    ),
    Cue(
        "image shape",
        lambda header: round(10 * math.log(header.width / header.height)),
        "are about {} times as wide as high",
        "Crop all images to one shape, unless the shape will tell the label in real use too.",
        lambda step: f"{math.exp(step / 10):.1f}",
    ),
    Cue(
        "file format",
        lambda header: header.format,
        "are {} files",
        f"{_SAME_PIPELINE}. Converting a lossy file keeps the traces of its compression.",
    ),
    Cue(
        "colour mode",
        lambda header: {"L": "grey", "P": "palette"}.get(header.mode, header.mode),
        "are stored as {}",
        f"{_SAME_PIPELINE}, or make all images grey.",
    ),
    Cue(
        "JPEG quality",
        lambda header: sum(header.quantisation[0]) if header.quantisation else None,
        "have the JPEG tables of quality {}",
        f"{_SAME_PIPELINE}, or compress all images at random qualities during training.",
        _quality,
    ),
    Cue(
        "camera",
        lambda header: f"{header.camera_make} {header.camera_model}".strip() or "no camera",
        "name {} in their EXIF tags",
        "Photograph every class with the same cameras, and test on a camera that is new to the "
        "model. Removing the tags leaves the camera's traces in the pixels.",
    ),
)
