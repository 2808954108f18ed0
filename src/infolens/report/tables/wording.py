"""How a table's report writes its figures and names."""

from collections.abc import Sequence

from infolens.core.notes import counted, joined
from infolens.report.text import shortened


def table_extent(rows: int, columns: int) -> str:
    """For a subtitle. Like every count of `columns`, it leaves out those that were set aside."""
    return f"{counted(rows, 'row')} and {counted(columns, 'feature column')}"


def all_of(count: int) -> str:
    """For a sentence on several columns: "both", or "all 9"."""
    return "both" if count == 2 else f"all {count:,}"


def names_text(names: Sequence[str], most: int = 5) -> str:
    """The first few names for a sentence, and how many more there are."""
    shown = [shortened(name, 40) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def left_out(count: int, shown: int) -> str:
    """For the caption of a list that stops short: where the rest is."""
    return f" The JSON result lists all {count:,}." if count > shown else ""
