"""The stated limits on sets of files. Each lies above what real data sets need."""

import os

from infolens.core.errors import InputError

MIN_IMAGES = 20
MAX_CLASSES = 25_000
MAX_PIXELS = 160_000_000
MAX_BANDS = 2_000
MAX_VALUES = 3 * MAX_PIXELS
MAX_SOUND_SECONDS = 3600
MAX_SAMPLE_RATE = 768_000
MAX_SIGNAL_STEPS = 100_000
MAX_SIGNAL_CHANNELS = 256
MAX_TABLES_SEARCHED = 30
MAX_SEARCHED_TABLE_BYTES = 200 * 10**6
MAX_FILE_BYTES = 2 * 10**9
MAX_UNPACKED_BYTES = 2 * 10**12
MAX_MEMORY_BYTES = 256 * 10**9


class TooLargeError(InputError):
    """A request needs more memory than there is."""


def memory_limit() -> int:
    """The most bytes that one request may need: this computer's memory, where it is known."""
    if not hasattr(os, "sysconf"):
        return MAX_MEMORY_BYTES
    return min(MAX_MEMORY_BYTES, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))


def check_memory(needed: int, what: str, remedy: str) -> None:
    """Refuse `what` before it starts if the `needed` bytes cannot be had."""
    if needed > (limit := memory_limit()):
        raise TooLargeError(
            f"{what} would need {gigabytes(needed)} of memory, "
            f"and the limit here is {gigabytes(limit)}. {remedy}"
        )


def check_signal_size(steps: int, channels: int, what: str) -> None:
    """Refuse a signal that is too long, or has too many channels."""
    if steps > MAX_SIGNAL_STEPS:
        raise InputError(
            f"{what} has {steps:,} steps, over the limit of {MAX_SIGNAL_STEPS:,}. Cut the signals "
            "into windows, or downsample them."
        )
    if channels > MAX_SIGNAL_CHANNELS:
        raise InputError(
            f"{what} has {channels:,} channels, over the limit of {MAX_SIGNAL_CHANNELS}. Keep some "
            "of them, and check that its shape is (time, channels)."
        )


def gigabytes(size: int) -> str:
    """A number of bytes, for a message."""
    return f"{size / 1e9:,.1f} GB"
