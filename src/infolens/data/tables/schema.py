"""How a table's cells were read, kept so that a saved model reads new rows in the same way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from infolens.core.state import stored

ColumnType = Literal["number", "boolean", "date", "duration", "text", "id", "ignored"]

_POSITION = re.compile(r"^column \d+$| \(column \d+\)$")


@stored("column-format")
@dataclass(frozen=True)
class ColumnFormat:
    """A column's type, and whatever settles the cells that can be read in two ways.

    Attributes
    ----------
    type : {"number", "boolean", "date", "duration", "text", "id", "ignored"}
        The last two are only for new rows: an "id" is copied as text, and the other is not read.
    pattern : str
        The decimal mark of numbers, or the format of dates or durations. Empty if unknown.
    unit : str
        The currency or unit that numbers came with, or the time zone of dates.
    dtype : str
        Of numbers.
    digits : int
        The length of codes such as 007, if all have one length.
    spellings : tuple of str
        Values of text that could pass for missing, such as NA, or that Unicode has two ways to
        store.
    usual_mark : str
        The spelling, such as NA, that most of the cells held which pandas would read as missing.
    """

    type: ColumnType
    pattern: str = ""
    unit: str = ""
    dtype: str = ""
    digits: int = 0
    spellings: tuple[str, ...] = ()
    usual_mark: str = ""


@stored("table-layout")
@dataclass(frozen=True)
class Layout:
    """How a file was cut into rows. `subheadings` are the cells of its rows of units."""

    delimiter: str | None = None
    no_header: bool = False
    transpose: bool = False
    bare_na: bool = False
    subheadings: tuple[str, ...] = ()


@stored("table-schema")
@dataclass(frozen=True)
class Schema:
    """How a table was read. Give it to `read_table` or `table_from_frame` as `like`.

    Attributes
    ----------
    names : tuple of str
        All the table's columns, in their order.
    columns : dict of ColumnFormat
        Those to read from a new table.
    required : tuple of str
        Those of `columns` that a new table must have.
    """

    names: tuple[str, ...]
    columns: dict[str, ColumnFormat]
    required: tuple[str, ...] = ()
    layout: Layout = field(default_factory=Layout)

    def only(self, required: Iterable[str], optional: Iterable[str] = ()) -> "Schema":
        """The schema of the columns that a model needs, and of `optional` ones such as labels."""
        required = tuple(required)
        wanted = {*required, *optional}
        columns = {name: form for name, form in self.columns.items() if name in wanted}
        return replace(self, columns=columns, required=required)

    def for_predicting(self, ids: Iterable[str]) -> "Schema":
        """The schema that ignores what is optional, and copies the `ids` that a new table has."""
        optional = self.columns.keys() - set(self.required or self.columns)
        ignored = dict.fromkeys(optional, ColumnFormat("ignored"))
        return replace(
            self, columns=self.columns | ignored | dict.fromkeys(ids, ColumnFormat("id"))
        )

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """Where each of `names` is in `header`, in any letter case that leaves no doubt.

        Columns that have no name, or share one, are matched in their order.
        """
        exact = {name: at for at, name in enumerate(header) if not _POSITION.search(name)}
        known = set(self.names)
        others = {
            key: at
            for at, key in enumerate(_keys(header))
            if header[at] not in known or header[at] not in exact
        }
        keys = zip(self.names, _keys(self.names), strict=True)
        found = ((name, exact.get(name, others.get(key))) for name, key in keys)
        return {name: at for name, at in found if at is not None}


def folded(name: str) -> str:
    """A name without the differences that people overlook: letter case, spacing, letter width."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _keys(names: Sequence[str]) -> list[tuple[str, int]]:
    seen: Counter[str] = Counter()
    keys = []
    for name in names:
        seen[base := folded(_POSITION.sub("", name))] += 1
        keys.append((base, seen[base]))
    return keys
