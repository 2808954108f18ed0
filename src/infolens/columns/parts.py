"""The parts that models get from a date or a text, beside the column itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from infolens.columns.matrix import Coding
from infolens.columns.typed import Columns
from infolens.core.arrays import Array, Floats, Integers

_SECONDS_A_WEEK = 7 * 24 * 3600


@dataclass(frozen=True, eq=False)
class Parts:
    """A table in which each date and each text has become several columns.

    Attributes
    ----------
    columns : Columns
        The usable columns, and then the parts.
    names : tuple of str
        What each part is: "hour", say, or "length".
    owners : ndarray of shape (len(columns),)
        The position of the table's column behind each of those.
    words : CSR matrix of shape (rows, words)
        A 1 for each word that a row's texts hold.
    word_owners, vocabulary : ndarray of shape (words,)
        The position of each word's column, and the word.
    """

    columns: Columns
    names: tuple[str, ...]
    owners: Integers
    words: Any
    word_owners: Integers
    vocabulary: Array

    @property
    def whole(self) -> int:
        """How many of the `columns` come before the parts."""
        return len(self.columns) - len(self.names)


def split_into_parts(table: Columns) -> Parts:
    """The `modelled` columns of a table, with the parts of its dates and the words of its texts."""
    plain = np.flatnonzero(table.usable)
    parts: list[tuple[int, str, Floats]] = []
    for position, zone in table.coding.dates.items():
        if table.usable[position]:
            found = date_parts(table.values([position])[0], zone)
            parts += [(position, name, values) for name, values in found.items()]
    words, word_owners = [sparse.csr_matrix((table.rows, 0))], list[int]()
    for position, texts in table.coding.texts.items():
        codes = np.nan_to_num(table.values([position])[0], nan=-1).astype(np.int64)
        parts += [(position, name, values[codes]) for name, values in texts.measures.items()]
        words.append(texts.presence[codes])
        word_owners += [position] * len(texts.words)
    columns = table if len(plain) == len(table) else table.take(plain)
    return Parts(
        _joined(columns, parts) if parts else columns,
        tuple(name for _, name, _ in parts),
        np.concatenate([plain, np.array([position for position, *_ in parts], np.int64)]),
        sparse.hstack(words, "csr"),
        np.array(word_owners, np.int64),
        np.concatenate([[], *(texts.words for texts in table.coding.texts.values())]),
    )


def date_parts(seconds: Floats, zone: Any = None) -> dict[str, Floats]:
    """The parts that vary among some dates, by the clock of their time `zone`.

    The date itself serves as the trend. Within one week, or one year, that already tells the
    weekday, or the month.
    """
    dates = pd.to_datetime(np.floor(seconds), unit="s", utc=True).tz_convert(zone)
    weeks = (np.fmax.reduce(seconds) - np.fmin.reduce(seconds)) / _SECONDS_A_WEEK
    parts = {"hour": dates.hour + dates.minute / 60}
    if weeks >= 1:
        parts["weekday"] = dates.day_of_week
    if weeks >= 9:
        parts["day of the month"] = dates.day
    if weeks >= 52:
        parts["month"] = dates.month
    numbers = {name: part.to_numpy(np.float64) for name, part in parts.items()}
    return {name: x for name, x in numbers.items() if np.fmax.reduce(x) > np.fmin.reduce(x)}


def _joined(columns: Columns, parts: list[tuple[int, str, Floats]]) -> Columns:
    """The `columns`, and then each of the `parts` as a column of plain numbers."""
    masks = columns.categorical, columns.discrete, columns.constant, columns.identifier
    return Columns(
        np.vstack([columns.values(), *(values for *_, values in parts)]).T,
        None,
        Coding(columns.coding.values, columns.coding.origins),
        *(np.pad(mask, (0, len(parts))) for mask in masks),
    )
