"""One column that is not plain numbers: numbers with units or thousands, codes, dates or text."""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Booleans, Floats, Integers
from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.tables import numbers
from infolens.data.tables.dates import read_dates
from infolens.data.tables.durations import read_durations
from infolens.data.tables.layout import SPACES, listed
from infolens.data.tables.schema import ColumnFormat

REWRITINGS = ("limits", "stray-cells", "durations")  # Notes on values that differ from their text.

_MISSING, _MARKS = numbers.MISSING, numbers.MISSING_AMONG_NUMBERS
_FEW_NUMBERS, _MANY_NUMBERS = 10, 50  # Distinct ones. Fewer may be the names of categories.
_FEW_WORDS, _SLIP_SHARE = 3, 0.01  # Of the distinct cells.
_WORD_SHARE = 0.1  # Of the rows.
_TRUTH = ("true", "false")


class ColumnReader:
    """Reads the columns of one file, and collects notes on them and how each is `spelled`.

    `given` is the decimal mark that the user named, and `evident` the one that the file shows.
    The rows of a sample have `positions` in the file.
    """

    def __init__(
        self,
        name: str,
        given: str | None,
        evident: str | None,
        delimiter: str | None,
        positions: Integers | None = None,
    ) -> None:
        self.positions = positions
        self.name, self.given, self.decimal = name, given, given or evident
        # Semicolons are how spreadsheets save CSV in places where 1.234 is over a thousand.
        self.plain_mark = self.decimal or (None if delimiter == ";" else ".")
        self.notes: list[Note] = []
        self.marks: Counter[str] = Counter()
        self.spelled: dict[str, ColumnFormat] = {}

    def read_plain(self, cells: pa.Array) -> tuple[pa.Array, Floats | None]:
        """`cells` trimmed, and their values if all are plain numbers or missing."""
        if (values := numbers.read_plain(cells, self.plain_mark)) is not None:
            return cells, values
        cells = pc.utf8_trim(cells, SPACES)
        known = numbers.without(cells, _MARKS)
        return cells, numbers.read_plain(known, self.plain_mark)

    def read(self, column: str, cells: pa.ChunkedArray) -> Any:
        """Numbers as a NumPy array, or other values as a pandas array.

        Each distinct cell is read once.
        """
        cells = cells.cast(pa.large_string())
        encoded = cells.dictionary_encode().combine_chunks()
        codes = np.asarray(encoded.indices)
        distinct, values = self.read_plain(encoded.dictionary)
        # Marks such as R's NA may be labels among text, but are gaps among any other values.
        known = numbers.without(distinct, _MARKS)
        labels = numbers.without(distinct, _MISSING)
        if values is None:
            known = numbers.with_ascii_digits(known)
            known = self._without_words(column, known, codes)
            values = self._read_spelled(column, known, codes)
        only_marks = known.null_count == len(known) > labels.null_count
        if values is None or only_marks or self._holds_codes(column, known, values):
            if (parsed := self._read_truth_or_times(column, known)) is not None:
                return parsed.take(codes)
            labels = _unify_spellings(labels)
            is_unchanged = labels.equals(encoded.dictionary)
            return (cells if is_unchanged else labels.take(codes)).to_pandas().array
        if (is_mark := np.isnan(values) & _are_marks(distinct)).any():
            self.count_marks(distinct.take(codes[is_mark[codes]]))
        return values.take(codes)

    def count_marks(self, cells: pa.Array) -> None:
        """Keep count of the marks in `cells`, which stand for missing numbers."""
        found = cells.value_counts().to_pylist()
        self.marks.update({mark["values"]: mark["counts"] for mark in found if mark["values"]})

    def all_notes(self) -> list[Note]:
        """The notes on single columns, and one on the marks."""
        if not self.marks:
            return self.notes
        cells, marks = self._cells(self.marks.total()), listed(list(self.marks), 5)
        message = f"read {marks} as missing in {cells}"
        return [*self.notes, Note("missing-marks", self.name, message)]

    def _cells(self, count: int) -> str:
        return ("" if self.positions is None else "at least ") + counted(count, "cell")

    def _without_words(self, column: str, known: pa.Array, codes: Integers) -> pa.Array:
        """`known` less limits such as <0.5 and rare words such as ND, among quantities."""
        is_number = numbers.have_number_form(known)
        is_other = ~is_number & np.asarray(known.is_valid())
        if not 0 < is_other.sum() < is_number.sum():
            return known
        bare = numbers.without_limits(known)
        is_limit = is_other & numbers.have_number_form(bare)
        is_word = is_other & ~is_limit
        cleaned = pc.if_else(is_word, None, bare)
        words = known.filter(is_word).to_pylist()
        if len(words) > max(_FEW_WORDS, _SLIP_SHARE * is_number.sum()):
            return known
        trial = ColumnReader(self.name, self.given, self.decimal or ".", None)
        values = trial._read_spelled(column, cleaned, codes)
        if values is None or trial._holds_codes(column, cleaned, values):
            return known
        least = _MANY_NUMBERS if words else _FEW_NUMBERS
        if (values > np.floor(values)).any():
            least //= 5
        elif re.search(r"\d", "".join(words)):
            return known  # Whole numbers beside A5 are codes.
        if is_number.sum() < least or is_word[codes].mean() > _WORD_SHARE:
            return known
        for kind, chosen, meaning in (
            ("limits", is_limit, "the limit itself"),
            ("stray-cells", is_word, "missing"),
        ):
            if chosen.any():
                cells = self._cells(int(chosen[codes].sum()))
                message = (
                    f"read {listed(known.filter(chosen).to_pylist())} as {meaning}, in {cells}"
                )
                self.notes.append(Note(kind, column, message))
        return cleaned

    def _read_spelled(self, column: str, known: pa.Array, codes: Integers) -> Floats | None:
        """The numbers in `known`, if all of its cells have one unit and one decimal mark."""
        gaps = np.asarray(known.is_null())
        if not (has_form := numbers.have_number_form(known)).any():
            return None
        point, comma, units = numbers.read_both_ways(known)
        by_point, by_comma = (not np.isnan(values[~gaps]).any() for values in (point, comma))
        units = units.filter(~gaps).unique().to_pylist()
        if len(units) > 1 or not (by_point or by_comma):
            is_number = has_form & ~(np.isnan(point) & np.isnan(comma))
            odd = (~gaps & ~is_number)[codes]
            if is_number[codes].sum() > odd.sum():
                cause = "they differ in their unit or decimal mark"
                if odd.any():
                    row = odd.argmax()
                    number = 1 + (row if self.positions is None else self.positions[row])
                    cause = f"row {number:,} holds {listed([known[codes[row]].as_py()])}"
                message = f"mostly numbers, but not read as numbers, since {cause}"
                self.notes.append(Note("numbers-as-text", column, message))
            return None

        decimal = self.plain_mark if by_point and by_comma else "." if by_point else ","
        if by_point and by_comma and (differs := (point != comma) & ~gaps).any():
            decimal = self._settle(column, known[differs.argmax()].as_py())
        if units[0]:
            message = f"read cells such as {known.drop_null()[0].as_py()!r} as bare numbers"
            self.notes.append(Note("dropped-unit", column, message))
        self.spelled[column] = ColumnFormat("number", decimal or "", units[0])
        return comma if decimal == "," else point

    def _holds_codes(self, column: str, known: pa.Array, values: Floats) -> bool:
        """Whether `known` are whole numbers, some of which would lose digits as floats."""
        is_code = numbers.look_like_codes(known, values)
        if not is_code.any() or (values > np.floor(values)).any():
            return False
        message = (
            f"read as text, to keep every digit of {listed([known[is_code.argmax()].as_py()])}"
        )
        self.notes.append(Note("codes-as-text", column, message))
        return True

    def _settle(self, column: str, example: str) -> str:
        """The decimal mark of a column whose cells, such as 1,234, fit both."""
        decimal = self.decimal or (self.plain_mark if "." in example else None)
        if decimal is None:
            raise doubtful_decimal(self.name, column, example)
        if not self.given and (decimal == "," or "," in example):
            mark = "thousands" if decimal not in example else "decimal"
            message = f"read {example!r} as having a {mark} mark; see {option('decimal')}"
            self.notes.append(Note("decimal-mark", column, message))
        return decimal

    def _read_truth_or_times(self, column: str, known: pa.Array) -> Any:
        """A pandas array of truth values, dates or durations, if `known` are such."""
        if known.null_count == len(known):
            return None
        lower = pc.ascii_lower(known)
        if numbers.without(lower, _TRUTH).null_count == len(known):
            truth = pc.equal(lower, "true").to_pylist()
            return pd.array(truth, "boolean" if known.null_count else bool)
        if found := read_dates(column, known, self.notes):
            self.spelled[column] = ColumnFormat("date", found[1])
        elif found := read_durations(known):
            self.spelled[column] = ColumnFormat("duration", found[1])
            first = known.drop_null()[0].as_py()
            seconds = found[0].dropna().iloc[0].total_seconds()
            message = f"read as durations or times of day: {first!r} is {seconds:,.10g} seconds"
            self.notes.append(Note("durations", column, message))
        return found[0].array if found else None


def _are_marks(cells: pa.Array) -> Booleans:
    return np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array([m.lower() for m in _MARKS if m])))


def doubtful_decimal(name: str, column: str, example: str) -> InputError:
    """The error for a cell such as 1,234, where nothing tells what its mark means."""
    return InputError(
        f"{name}: {example!r} in column {column!r} may have a decimal mark or a thousands mark. "
        f"Name the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}"
    )


def normal_form(text: str) -> str:
    """`text` with its accents and spaces stored in the usual way."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _unify_spellings(labels: pa.Array) -> pa.Array:
    """Text that differs only in how its accents and spaces are stored gets its first spelling."""
    if pc.all(pc.string_is_ascii(labels)).as_py():
        return labels
    first: dict[str, str] = {}

    def unified(text: str) -> str:
        return first.setdefault(normal_form(text), text)

    return pa.array([text and unified(text) for text in labels.to_pylist()], labels.type)
