"""Typed columns that hold more than their type says: dates in numbers or text, numbers in text."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data.tables import numbers
from infolens.data.tables.columns import REWRITINGS, ColumnReader
from infolens.data.tables.dates import looks_like_date
from infolens.data.tables.durations import looks_like_duration
from infolens.data.tables.schema import ColumnFormat
from infolens.data.tables.timestamps import LEAST_NUMBER, UNIX, read_timestamps

_SAMPLE_ROWS = 200


def infer_timestamps(frame: pd.DataFrame, reader: ColumnReader) -> dict[str, Any]:
    """The columns of numbers that are dates, as such. `reader` collects the notes."""
    dense = [d.kind in "iuf" and not isinstance(d, pd.SparseDtype) for d in frame.dtypes]
    sample = frame.loc[:, dense].iloc[:: len(frame) // _SAMPLE_ROWS + 1]
    is_large = (sample.to_numpy(np.float64, na_value=np.nan) >= LEAST_NUMBER).any(axis=0)
    # Nanoseconds have too many digits for a float, and were kept as text.
    codes = {note.subject: note for note in reader.notes if note.kind == "codes-as-text"}
    long_codes = [name for name in codes if frame[name].str.len().min() > 15]
    found = {}
    for name in [*sample.columns[is_large], *long_codes]:
        if read := read_timestamps(name, pd.to_numeric(frame[name], errors="coerce")):
            found[name], form = read
            reader.spelled[name] = ColumnFormat("date", form)
            span = f"from {found[name].min():%Y-%m-%d} to {found[name].max():%Y-%m-%d}"
            message = f"read as {'Unix times' if form == UNIX else 'dates'}, {span}"
            reader.notes.append(Note("numbers-as-dates", name, message))
            if name in codes:
                reader.notes.remove(codes[name])
    return found


def infer_from_text(frame: pd.DataFrame, reader: ColumnReader) -> dict[str, Any]:
    """The text columns of a typed table that are dates, durations, or numbers among a few words.

    Text that is all digits stays text, since its author chose that.
    """
    found = {}
    for name, dtype in frame.dtypes.items():
        if dtype.kind != "O" or isinstance(dtype, pd.CategoricalDtype):
            continue
        sample = frame[name].iloc[:: len(frame) // _SAMPLE_ROWS + 1].dropna()
        cells = [str(cell) for cell in sample if cell not in numbers.MISSING_AMONG_NUMBERS]
        if not cells or pd.api.types.infer_dtype(sample) not in ("string", "time"):
            continue
        is_time = looks_like_date(cells[0]) or looks_like_duration(cells[0])
        if not is_time and numbers.have_number_form(pa.array(cells)).mean() < 0.25:
            continue
        trial = ColumnReader(reader.name, None, None, None, reader.positions)
        text = frame[name].astype(str).where(frame[name].notna(), "")
        with suppress(InputError):  # A doubtful 1,234 stays the text that it is.
            values = trial.read(name, pa.chunked_array([pa.array(text.tolist())]))
            if values.dtype.kind == "M" or any(note.kind in REWRITINGS for note in trial.notes):
                found[name] = values
                reader.notes += trial.notes
                reader.spelled |= trial.spelled
    return found
