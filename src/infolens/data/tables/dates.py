"""Dates as people write them. The order of day, month and year is never guessed."""

import re
import warnings
from collections.abc import Iterable
from itertools import pairwise

import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data.tables.schema import ColumnFormat
from infolens.data.tables.timestamps import DIGIT_FORMATS, UNIX, from_unix

_TIME = r"([T ]\d.*)?"
_DAY_AND_MONTH = r"\d\d?[-/]\d\d?[-/]|\d\d?[- /][A-Za-z]{3,9}[- /]|[A-Za-z]{3,9} \d\d?,? "
_FULL_YEAR = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|({_DAY_AND_MONTH}|\d\d?\.\d\d?\.)\d{{4}}){_TIME}"
)
# With points, day and month need two digits each, since 1.2.10 is more likely a version.
_SHORT_YEAR = re.compile(rf"({_DAY_AND_MONTH}|\d\d\.\d\d\.)(\d\d){_TIME}")
_YEAR = r"(?:1[89]|20)\d\d"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_YEAR_AND_MONTH = rf"{_YEAR}[-/](?:0[1-9]|1[0-2])"
# Spellings that are rewritten as plainer ones. A quarter stands for its first month.
_RESPELLINGS = {
    r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +": "",
    r"(\d)(?:st|nd|rd|th)(,? )": r"\1\2",
    r"(\d) ?(?:UTC|GMT)$": r"\1+00:00",
    r"(\d{4}), (\d\d?:)": r"\1 \2",
    r"^(\d{4})[年:](\d\d?)[月:](\d\d?)(?:日|( ))": r"\1-\2-\3\4",
    r"^(\d{4})(?:M(\d\d)|年(\d\d)月)$": r"\1-\2\3",
    r"^(\d{4})年(\d)月$": r"\1-0\2",
    r"^(\d\d)/?([A-Za-z]{3})/?(\d{4})(?:(?::)(\d)|$)": r"\1 \2 \3 \4",
    r"^([A-Za-z]{3}) +(\d\d?) ([\d:]{8})(?: UTC| GMT|( [-+]\d{4}))? (\d{4})$": r"\2 \1 \5 \3\4",
    r"^(Q[1-4])[- ](\d{4})$": r"\2\1",
    **{rf"^({_YEAR})[- ]?Q{q + 1}$": rf"\1-{3 * q + 1:02}" for q in range(4)},
    rf"^({_YEAR})-?(W\d\d)$": r"\1-\2-1",
    " $": "",
}
_FIXED_FORMATS = {
    rf"{_YEAR}-(?:0[1-9]|1[0-2])": "%Y-%m",
    rf"{_YEAR}/(?:0[1-9]|1[0-2])": "%Y/%m",
    rf"(?:0[1-9]|1[0-2])/{_YEAR}": "%m/%Y",
    rf"{_MONTH} {_YEAR}": "%b %Y",
    rf"{_MONTH}-{_YEAR}": "%b-%Y",
    rf"{_YEAR}-{_MONTH}-\d\d": "%Y-%b-%d",
    rf"{_YEAR}-W\d\d-\d": "%G-W%V-%u",
    rf"{_YEAR}\d{{4}}T\d{{6}}Z?": "ISO8601",
}
_ZONE = r":\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$"
_TRIED_CELLS = 20  # For the format of cells of one shape, some of which may be no dates.


def looks_like_date(cell: str) -> bool:
    """Whether `cell` has one of the usual forms of a date."""
    for old, new in _RESPELLINGS.items():
        cell = re.sub(old, new, cell)
    shapes = (_SHORT_YEAR.pattern, _FULL_YEAR.pattern, *_FIXED_FORMATS)
    return any(re.fullmatch(shape, cell) for shape in shapes)


def read_dates(column: str, cells: pa.Array, notes: list[Note]) -> tuple[pd.Series, str] | None:
    """The dates in `cells` and their format, if all that are not null are dates.

    Doubts are added to `notes`. The format is empty if the cells leave its order open.
    """
    first = cells.drop_null()[0].as_py()
    if not looks_like_date(first):
        return None
    text = cells.to_pandas()
    if any(re.search(old, first) for old in _RESPELLINGS):
        text = _respelled(text)
    example = text.dropna().iloc[0]
    short = _SHORT_YEAR.fullmatch(example)
    readings = (_with_short_years if short else _readings)(text, _formats_of(example))
    if re.fullmatch(_YEAR_AND_MONTH, first) and (not readings or _are_seasons(text)):
        return None  # Codes have this form too.
    if not readings:
        cause = f"not every cell is a date like {first!r}"
    elif not _agree(readings.values()):
        parts = "day, the month or the year" if len(readings) > 2 or short else "day or the month"
        cause = f"dates such as {first!r} may have the {parts} first; write them as 2024-01-31"
    else:
        form, dates = next(iter(readings.items()))
        if short:
            span = f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
            notes.append(Note("short-years", column, f"read {first!r} and the rest as {span}"))
        return dates, form if len(set(map(_order, readings))) == 1 else ""
    notes.append(Note("dates-as-text", column, f"read as text, since {cause}"))
    return None


def read_dates_like(
    name: str, column: str, cells: pa.Array, like: ColumnFormat, notes: list[Note]
) -> pd.Series:
    """Each of `cells` as a date, or NaT. An earlier column's format settles any doubt."""
    text = _respelled(cells.to_pandas())
    dates = pd.Series(pd.NaT, text.index, "datetime64[us]")
    pending = text.dropna()
    if like.pattern not in ("", "ISO8601", UNIX) and not _is_turned(pending, like.pattern):
        dates[pending.index] = _parsed(pending, like.pattern)
        pending = pending[dates.isna()]
    is_number = pending.str.fullmatch(r"\d{8,}(?:\.\d+)?(?:[eE]\+?\d+)?|\d\.\d+[eE]\+?\d\d")
    if len(numbers := pending[is_number]):
        dates[numbers.index] = _from_numbers(numbers, like.pattern)
        pending = pending[~is_number]
    for _, group in pending.groupby(_shapes(pending)):
        formats = next(filter(None, map(_formats_of, group[:_TRIED_CELLS])), set())
        readings = {form: _parsed(group, form) for form in sorted(formats)}
        most = max((reading.count() for reading in readings.values()), default=0)
        best = {form: reading for form, reading in readings.items() if reading.count() == most}
        same = {form: best[form] for form in best if _order(form) == _order(like.pattern)}
        if not _agree((same or best).values()):
            raise InputError(
                f"{name}: {group.iloc[0]!r} in column {column!r} may have the day or the month "
                "first, and no other date tells. Write it as 2024-01-31."
            )
        if most:
            form, dates[group.index] = next(iter((same or best).items()))
            if not same and _is_doubtful(form) and _is_doubtful(like.pattern):
                message = f"read dates as {form}, though the training data had {like.pattern}"
                notes.append(Note("date-format", column, message))
    if like.unit:  # Times without a zone are local, like those of the earlier column.
        local = dates.dt.tz_localize("UTC").dt.tz_convert(like.unit).dt.tz_localize(None)
        dates = local.where(text.str.contains(_ZONE, na=False), dates)
    return dates


def _from_numbers(text: pd.Series, form: str) -> pd.Series:
    unix = from_unix(text.astype(float).to_numpy()).set_axis(text.index)
    if form == UNIX:
        return unix
    days = _parsed(text.where(text.str.len() == 8), "%Y%m%d")
    return days.fillna(
        unix.where(unix.dt.year.between(1985, 2100) & (form not in DIGIT_FORMATS.values()))
    )


def _respelled(text: pd.Series) -> pd.Series:
    for old, new in _RESPELLINGS.items():
        text = text.str.replace(old, new, regex=True)
    return text


def _are_seasons(text: pd.Series) -> bool:
    """Whether all are like 2010-11 and 2011-12."""
    cells = text.dropna()
    return len(cells) > 1 and all(f"{int(cell[:4]) + 1}"[2:] == cell[5:] for cell in cells)


def turned_format(form: str) -> str:
    """A format with its day and its month in each other's place."""
    return re.sub("%[dm]", lambda part: "%m" if part[0] == "%d" else "%d", form)


def _is_turned(text: pd.Series, form: str) -> bool:
    """Whether `text` clearly has its day where `form` has the month."""
    if not _is_doubtful(form):
        return False
    fits, fits_turned = (_parsed(text, f).notna() for f in (form, turned_format(form)))
    return bool((fits_turned & ~fits).any() and not (fits & ~fits_turned).any())


def _is_doubtful(form: str) -> bool:
    return _order(form) in ("dmy", "mdy")


def _order(form: str) -> str:
    """The order of the parts that are written as numbers, such as "dmy"."""
    return "".join(re.findall("%([dmyY])", form)).lower()


def _shapes(text: pd.Series) -> pd.Series:
    """Cells of one shape share a format."""
    shapes = text.str.replace(r"\d{3,}", "#", regex=True).str.replace(r"\d+", "0", regex=True)
    return shapes.str.replace("[A-Za-z]{4,}", "_", regex=True).str.replace(
        "[A-Za-z]+", "a", regex=True
    )


def _agree(readings: Iterable[pd.Series]) -> bool:
    return all(one.equals(other) for one, other in pairwise(readings))


def _formats_of(cell: str) -> set[str]:
    """The formats that may have written `cell`, if it looks like a date."""
    if short := _SHORT_YEAR.fullmatch(cell):
        # pandas needs a full year, and a day in place of a leading year such as 99.
        example = re.sub(r"^(3[2-9]|[4-9]\d|00)", "01", short.expand(r"\g<1>2000\3"))
        return {form.replace("%Y", "%y") for form in _formats(example)}
    if fixed := {form for shape, form in _FIXED_FORMATS.items() if re.fullmatch(shape, cell)}:
        return fixed | {form.replace("%b", "%B") for form in fixed}
    if not _FULL_YEAR.fullmatch(cell):
        return set()
    if not cell[:4].isdigit():
        return _formats(cell)
    if cell[-1] in "Mm":  # With AM or PM. A leading year is followed by the month.
        return {form for form in _formats(cell) if _order(form) == "ymd"}
    return {"ISO8601"}


def _formats(example: str) -> set[str]:
    """The formats that may have written `example`, with the day first and with the month first."""
    # pandas tells the hour from AM or PM only if it is a morning's.
    example = re.sub(r"\d\d?(:[\d:.]+ ?)[AP]M$", r"11\1AM", example, flags=re.IGNORECASE)
    with warnings.catch_warnings(action="ignore"):  # pandas warns where the day cannot be first.
        formats = {guess_datetime_format(example, dayfirst=day) for day in (True, False)} - {None}
    if any("%B" in form or "%b" in form for form in formats):  # May is short and long alike.
        formats |= {form.replace(a, b) for form in formats for a, b in (("%B", "%b"), ("%b", "%B"))}
    return formats


def _with_short_years(text: pd.Series, formats: set[str]) -> dict[str, pd.Series]:
    """Most dates such as 31/12/12 also fit the year first, which counts if it spans less time."""
    readings = _readings(text, formats)
    if not text.dropna().str.match(r"\d\d\D\d\d\D").all():
        return readings
    turned = {re.sub(r"%[dm](.)%[dm].%y", r"%y\1%m\1%d", form) for form in formats}
    return readings | {
        form: dates
        for form, dates in _readings(text, turned).items()
        if all(dates.max() - dates.min() < other.max() - other.min() for other in readings.values())
    }


def _readings(text: pd.Series, formats: set[str]) -> dict[str, pd.Series]:
    """`text` under each of the `formats` that suits all of its cells."""
    readings = {form: _parsed(text, form) for form in sorted(formats)}
    return {form: dates for form, dates in readings.items() if dates.count() == text.count()}


def _parsed(text: pd.Series, form: str) -> pd.Series:
    text = text.mask(text.isin(["now", "today"]))  # pandas would ask the clock.
    dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us")
