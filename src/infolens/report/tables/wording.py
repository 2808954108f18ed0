"""How a table's report writes its figures and names."""

from collections.abc import Sequence

from infolens.analysis.tables.findings import TableFindings, Usable
from infolens.report.text import interval, joined, number, quantity, shortened


def decimals(findings: TableFindings) -> int:
    """Rare classes have so little entropy that two decimals would show none."""
    return 4 if findings.target.discrete and findings.target_entropy < 0.2 else 2


def amount(findings: TableFindings, information: float, more_decimals: int = 0) -> str:
    """Information with its unit."""
    return f"{number(information, decimals(findings) + more_decimals)} bits"


def span(findings: TableFindings, usable: Usable) -> str:
    """The interval of usable information."""
    return interval(usable.information.low, usable.information.high, decimals(findings))


def error_text(findings: TableFindings, error: float) -> str:
    """A share of wrong classes, or an error in the target's units."""
    if not findings.target.discrete:
        return quantity(error)
    return f"{error:.2%}" if 0 < error < 0.01 else f"{error:.1%}"


def names_text(names: Sequence[str], most: int = 5) -> str:
    """The first few names for a sentence, and how many more there are."""
    shown = [shortened(name, 40) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown)


def left_out(count: int, shown: int) -> str:
    """For the caption of a list that stops short: where the rest is."""
    return f" The JSON result lists all {count:,}." if count > shown else ""
