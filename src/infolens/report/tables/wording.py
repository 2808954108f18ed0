"""How a table's report writes its figures and names."""

from collections.abc import Sequence

from infolens.core.notes import joined
from infolens.report.text import shortened


def names_text(names: Sequence[str], most: int = 5) -> str:
    """The first few names for a sentence, and how many more there are."""
    shown = [shortened(name, 40) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def left_out(count: int, shown: int) -> str:
    """For the caption of a list that stops short: where the rest is."""
    return f" The JSON result lists all {count:,}." if count > shown else ""
