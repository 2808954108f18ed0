"""Numbers as people write them: with decimal commas, grouped thousands, units and gaps."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infolens.core.arrays import Booleans, Floats, Integers

# Missing in any column. The marks after them could be labels, so they do not count among text.
MISSING = ("", "?", "n/a", "N/A", "#N/A", "NaN", "nan", "NULL", "<NA>", "\\N")
MISSING_AMONG_NUMBERS = (
    *MISSING,
    *("NA", "na", "N/a", "n.a.", "NAN", "NaT", "null", "Null", "None", "none", "missing"),
    *("-", "--", "–", "—", ".", ".."),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)

FIRST_CELLS = 5000
EXACT_INTEGERS = 2.0**53
_SPACES = r" \x{a0}\x{202f}\x{2009}"
_GROUPS = _SPACES + r"'\x{2019}"  # Besides points and commas, these part thousands.
_THOUSANDS = {".": f"[,{_GROUPS}]", ",": f"[.{_GROUPS}]"}  # By the decimal mark.
_PARTS = (
    r"^(?P<open>\(?)(?P<sign>[-+−]?)(?P<currency>\p{Sc}?)\s?(?P<inner_sign>[-−]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GROUPS}]*[\d.])?(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"
    rf"(?P<last_sign>[-−]?)"
    rf"(?P<unit>[{_SPACES}]?[%\p{{Sc}}]|[{_SPACES}][\pL°/²³]{{1,5}}|)(?P<close>\)?)$"
)
_LIMIT = r"^(?:[<>]=?|[≤≥]) ?(-?[\d.,]*\d)|(\d)\+$"


def joined(columns: list[pa.ChunkedArray]) -> pa.Array:
    """The cells of `columns` as text, end to end."""
    return _chained(columns).cast(pa.large_string()).combine_chunks()


def without(cells: pa.Array, marks: tuple[str, ...]) -> pa.Array:
    """`cells` with nulls in place of the `marks`."""
    is_mark = pc.is_in(cells, _as_array(marks))
    return pc.if_else(is_mark, None, cells) if is_mark.true_count else cells


@lru_cache
def _as_array(marks: tuple[str, ...]) -> pa.Array:
    return pa.array(marks, pa.string())


def with_ascii_digits(cells: pa.Array) -> pa.Array:
    """`cells` with the digits of other scripts, and full-width signs, as those of ASCII."""
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return cells
    if not _matches(cells, r"[^\P{Nd}0-9]").any():
        return cells
    table = _ascii_forms()
    return pa.array([cell and cell.translate(table) for cell in cells.to_pylist()], cells.type)


@lru_cache
def _ascii_forms() -> dict[int, str]:
    digits = {code: str(int(chr(code))) for code in range(0x10000) if chr(code).isdecimal()}
    full_width = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}
    return digits | full_width | {0x66B: ".", 0x66C: ",", 0xFFE5: "¥"}


def without_limits(cells: pa.Array) -> pa.Array:
    """`cells` with the bare number in place of a limit, such as <0.5 or 90+."""
    return pc.replace_substring_regex(cells, _LIMIT, r"\1\2")


def read_whole(columns: list[pa.ChunkedArray]) -> Integers | None:
    """The values of `columns`, end to end, if all are plain whole numbers and none is a code."""
    cells = _chained(columns)
    try:
        pc.cast(cells[:10], pa.int64())  # A cast goes on after a failure, slowly.
        values = np.asarray(pc.cast(cells, pa.int64()))
    except pa.ArrowInvalid:
        return None
    # Arrow also reads 007 and 0x1F.
    is_padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
    is_exact = values.min() > -EXACT_INTEGERS and values.max() < EXACT_INTEGERS
    return values if is_exact and not pc.any(is_padded).as_py() else None


def read_plain(cells: pa.Array, decimal: str | None) -> Floats | None:
    """The values of `cells` if all are null or plain numbers, such as -1.5e3.

    A plain number has no mark but `decimal`, and none at all if that is None.
    """
    if decimal != "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    try:
        # A cast goes on after a failure, slowly, so a sample is tried first.
        pc.cast(cells[:: len(cells) // 200 + 1], pa.float64())
        return np.array(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        return None


def fit_integers(values: Floats) -> Booleans:
    """Where `values` are whole numbers that a float holds exactly."""
    return np.asarray((values == np.rint(values)) & (np.abs(values) < EXACT_INTEGERS))


def look_like_codes(cells: pa.Array, values: Floats) -> Booleans:
    """Where trimmed `cells` are whole numbers whose `values` lost leading zeros or digits."""
    lossy = (_flags(pc.starts_with(cells, "0")) & (values >= 1)) | (abs(values) >= EXACT_INTEGERS)
    if lossy.any():
        lossy[lossy] = _matches(cells.filter(lossy), r"^[-+]?\d+$")
    return np.asarray(lossy)


def have_number_form(cells: pa.Array) -> Booleans:
    """Where trimmed `cells` are digits, with no more than a sign and a unit around them."""
    # The full pattern is slow to compile, and two short ones settle most words and numbers.
    has_digit = _matches(cells, r"\d|(?i:inf)")
    if has_digit.any() and not _matches(cells.filter(has_digit), r"^-?\d+[.,]\d+$").all():
        return _matches(cells, _PARTS)
    return has_digit


def read_both_ways(cells: pa.Array) -> tuple[Floats, Floats, pa.Array]:
    """Trimmed `cells` read with a decimal point and with a decimal comma, and their units.

    A cell that is no number is NaN. One without a unit has an empty one.
    """
    nothing = pa.scalar("", cells.type)
    found = pc.extract_regex(cells, _PARTS)
    part = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    opened, closed = _flags(pc.equal(part["open"], "(")), _flags(pc.equal(part["close"], ")"))
    signs = pc.binary_join_element_wise(
        part["sign"], part["inner_sign"], part["last_sign"], nothing
    )
    sign = np.where(opened | _matches(signs, "[-−]"), -1.0, 1.0)
    sign[(opened != closed) | (np.asarray(pc.utf8_length(signs)) + opened > 1)] = np.nan
    units = pc.utf8_trim_whitespace(
        pc.binary_join_element_wise(part["currency"], part["unit"], nothing)
    )
    return sign * _read(part["digits"], "."), sign * _read(part["digits"], ","), units


def evident_decimal(table: pa.Table) -> str | None:
    """The decimal mark, if some of the first cells fit only one and none fits only the other."""
    spread = range(0, table.num_columns, table.num_columns // 500 + 1)
    cells = joined([table[i][: FIRST_CELLS // len(spread)].cast(pa.string()) for i in spread])
    cells = pc.utf8_trim_whitespace(cells.filter(_matches(cells, r"\d[.,]|[.,]\d")))
    cells = cells.filter(have_number_form(cells))
    point, comma = (_matches(cells, rf"^[^\d.,]*{_digits(mark)}[^\d.,]*$") for mark in ".,")
    marks = [mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()]
    return marks[0] if len(marks) == 1 else None


def _chained(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array(chunks, pa.string())


def _matches(cells: pa.Array, pattern: str) -> Booleans:
    return _flags(pc.match_substring_regex(cells, pattern))


def _flags(mask: pa.Array) -> Booleans:
    return np.asarray(mask.fill_null(False).to_numpy(zero_copy_only=False))


def _digits(decimal: str) -> str:
    """The pattern of a number with this decimal mark, and perhaps with grouped thousands."""
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if decimal == "." else ""
    whole = rf"(\d+|[1-9]\d{{0,2}}({_THOUSANDS[decimal]}\d{{3}})+{lakhs})"
    return rf"(({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?|(?i:inf(inity)?))"


def _read(digits: pa.Array, decimal: str) -> Floats:
    valid = _matches(digits, f"^{_digits(decimal)}$")
    plain = pc.replace_substring_regex(digits.filter(valid), _THOUSANDS[decimal], "")
    values = np.full(len(digits), np.nan)
    values[valid] = read_plain(plain, decimal)
    return values
