"""Settings, sizes of files and shares, as text."""

from infolens.analysis.budget.findings import JudgedSetting
from infolens.analysis.budget.settings import Setting
from infolens.evaluation.intervals import Estimate


def title(judged: JudgedSetting) -> str:
    """For a table or a caption: "48 px, grey, JPEG 50"."""
    return "the originals" if judged.setting is None else str(judged.setting)


def described(setting: Setting) -> str:
    """For a sentence: "48 px grey JPEGs at quality 50"."""
    files = "PNGs" if setting.quality is None else f"JPEGs at quality {setting.quality}"
    return f"{setting.size:,} px {'colour' if setting.colour else 'grey'} {files}"


def file_size(size: float) -> str:
    """Bytes in the unit that suits them: "640 bytes", "13.2 kB" or "2.4 MB"."""
    if size < 1000:
        return f"{size:.0f} bytes"
    return f"{size / 1e3:.1f} kB" if size < 1e6 else f"{size / 1e6:,.1f} MB"


def percent(share: float) -> str:
    """A share in whole percent. Noise may put it below zero or above a hundred."""
    return f"{share:z.0%}"


def percent_span(share: Estimate) -> str:
    """Its interval: "94% to 99%"."""
    return f"{percent(share.low)} to {percent(share.high)}"
