"""JSON Lines: one record a line."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa

from infolens.core.errors import InputError
from infolens.data.tables.cells import Cells
from infolens.data.tables.layout import unique_names

# A single line of nested records is a whole table, as pandas writes it.
JSON_LINES_START = re.compile(
    rb'(\xef\xbb\xbf)?\s*\{\s*"(?:[^\n]*+(?<=[}\r ])\s*\{|(?![^\n]*":\s*[{[])[^\n]*\}\s*\Z)'
)


def read_json_lines(text: IO[str], name: str) -> Cells:
    """A column for each key. The keys of a nested record are joined with points."""
    rows = [dict(_flat(_record(line, at, name))) for at, line in enumerate(text, 1) if line.strip()]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    names, notes = unique_names(keys)
    columns = [_column([row.get(key) for row in rows]) for key in keys]
    return Cells(pa.table(columns, names), tuple(notes), typed=True)


def _record(line: str, number: int, name: str) -> dict[str, Any]:
    try:
        record = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"Line {number:,} of {name} is no JSON object. Give one whole on each line."
        )
    return record


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _column(values: list[Any]) -> pa.Array:
    """Values of several types become text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        texts = (v if isinstance(v, str | None) else json.dumps(v) for v in values)
        return pa.array([text and text.encode(errors="replace").decode() for text in texts])
