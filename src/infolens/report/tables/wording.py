"""How a table's report writes its figures and names."""

from collections.abc import Sequence

from infolens.analysis.findings import Findings
from infolens.analysis.tables.details import TableDetails
from infolens.core.notes import joined
from infolens.report.text import bit_decimals, number, shortened


def amount(findings: Findings[TableDetails], information: float, more_decimals: int = 0) -> str:
    """Information with its unit."""
    return f"{number(information, bit_decimals(findings.target) + more_decimals)} bits"


def names_text(names: Sequence[str], most: int = 5) -> str:
    """The first few names for a sentence, and how many more there are."""
    shown = [shortened(name, 40) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def left_out(count: int, shown: int) -> str:
    """For the caption of a list that stops short: where the rest is."""
    return f" The JSON result lists all {count:,}." if count > shown else ""
