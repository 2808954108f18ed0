"""Tables from disk: CSV and TSV, gzipped or not, Parquet and workbooks."""

import gzip
import io
from collections.abc import Hashable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pandas as pd

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.datasets.table_text import read_delimited


@dataclass(frozen=True)
class Table:
    """A table with typed columns, and notes on whatever its reading skipped or assumed."""

    name: str
    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()


def read_table(
    source: PathOrText | bytes,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
) -> Table:
    """Read a table from a path, or from a file's bytes, which messages then call `name`."""
    name = name or ("table" if isinstance(source, bytes) else Path(source).name)
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    cells = read_delimited(lambda: io.BytesIO(data), name, encoding, delimiter)
    frame = cells.text.to_pandas()
    for column in frame:
        text = frame[column].str.strip().replace("", None)
        numbers = pd.to_numeric(text, errors="coerce")
        frame[column] = numbers if numbers.count() == text.count() else text
    return Table(name, frame, cells.notes)


def find_column(frame: pd.DataFrame, name: Hashable) -> str:
    """The column called `name`, in any letter case if that leaves no doubt."""
    if name in frame.columns:
        return str(name)
    wanted = str(name).strip().casefold()
    folded: dict[str, list[str]] = {}
    for column in map(str, frame.columns):
        folded.setdefault(column.casefold(), []).append(column)
    if len(folded.get(wanted, ())) == 1:
        return folded[wanted][0]
    nearest = [column for key in get_close_matches(wanted, folded) for column in folded[key]]
    raise InputError(f"There is no column {name!r}. Did you mean {nearest}?")
