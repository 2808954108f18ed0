"""Telling the tables that infolens wrote into a data set's folder from the data."""

from collections.abc import Iterable
from pathlib import Path

from infolens.core.files import is_output

SPLIT_COLUMNS = ("example", "group", "split", "reason")

_COLUMNS_OF_RESULTS = (
    {"example", "predicted"},
    {"example", "kind", "other", "detail"},
    set(SPLIT_COLUMNS),
)
_LONGEST_HEADER = 10_000


def are_results(columns: Iterable[object]) -> bool:
    """Whether these are the columns of predictions, hard examples, issues or a split."""
    names = set(columns)
    return any(needed <= names for needed in _COLUMNS_OF_RESULTS)


def is_earlier_output(path: Path) -> bool:
    """Whether `path` is a CSV or TSV file of results, which this command will write again."""
    if path.suffix.lower() not in (".csv", ".tsv") or not is_output(path):
        return False
    with path.open(encoding="ascii", errors="replace") as file:
        return are_results(file.readline(_LONGEST_HEADER).strip().replace("\t", ",").split(","))
