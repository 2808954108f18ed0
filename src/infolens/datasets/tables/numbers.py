"""Numbers as people write them: with decimal commas, grouped thousands, units and gaps."""

from dataclasses import dataclass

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

_SPACES = r" \x{a0}\x{202f}\x{2009}"
_GROUPS = _SPACES + r"'\x{2019}"  # Besides points and commas, these part thousands.
_PARTS = (
    r"^(?P<open>\(?)(?P<sign>[-+−]?)(?P<currency>\p{Sc}?)\s?(?P<inner_sign>[-−]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GROUPS}]*[\d.])?(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"
    rf"(?P<unit>[{_SPACES}]?[%\p{{Sc}}]|[{_SPACES}][\pL°/²³]{{1,5}}|)(?P<close>\)?)$"
)


@dataclass(frozen=True)
class Readings:
    """What each of some cells is worth under either decimal mark: NaN where it is no number."""

    with_point: Floats
    with_comma: Floats
    units: Integers  # Equal where cells have the same currency or unit; 0 where they have none.


def read_plain(cells: pa.Array) -> Floats | None:
    """The values of `cells` if all are null or plain numbers, such as -1.5e3."""
    try:
        # A cast goes on after a failure, slowly, so a sample is tried first.
        pc.cast(cells[:: len(cells) // 200 + 1], pa.float64())
        return np.asarray(pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def read_both_ways(cells: pa.Array) -> Readings:
    """Read trimmed `cells` with a decimal point and with a decimal comma."""
    nothing = pa.scalar("", cells.type)
    found = pc.extract_regex(cells, _PARTS)
    part = {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}
    opened, closed = _flags(pc.equal(part["open"], "(")), _flags(pc.equal(part["close"], ")"))
    signs = pc.binary_join_element_wise(part["sign"], part["inner_sign"], nothing)
    sign = np.where(opened | matches(signs, "[-−]"), -1.0, 1.0)
    sign[(opened != closed) | (np.asarray(pc.utf8_length(signs)) + opened > 1)] = np.nan
    units = pc.utf8_trim_whitespace(
        pc.binary_join_element_wise(part["currency"], part["unit"], nothing)
    )
    unit_codes = np.asarray(units.dictionary_encode().indices) + 1
    return Readings(
        with_point=sign * _read(part["digits"], decimal=".", group=","),
        with_comma=sign * _read(part["digits"], decimal=",", group="."),
        units=np.where(_flags(pc.equal(units, "")), 0, unit_codes),
    )


def evident_decimal(cells: pa.Array) -> str | None:
    """The decimal mark, if some of `cells` fit only one and none fits only the other."""
    readings = read_both_ways(pc.utf8_trim_whitespace(cells))
    point, comma = ~np.isnan(readings.with_point), ~np.isnan(readings.with_comma)
    marks = [mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()]
    return marks[0] if len(marks) == 1 else None


def matches(cells: pa.Array, pattern: str) -> Booleans:
    """Where `cells` hold the regular expression."""
    return _flags(pc.match_substring_regex(cells, pattern))


def _flags(mask: pa.Array) -> Booleans:
    return np.asarray(mask.fill_null(False).to_numpy(zero_copy_only=False))


def _read(digits: pa.Array, decimal: str, group: str) -> Floats:
    separator = f"[{group}{_GROUPS}]"
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if group == "," else ""
    whole = rf"(\d+|[1-9]\d{{0,2}}({separator}\d{{3}})+{lakhs})"
    number = rf"^(({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?|(?i:inf(inity)?))$"
    valid = matches(digits, number)
    plain = pc.replace_substring_regex(digits.filter(valid), separator, "")
    values = np.full(len(digits), np.nan)
    values[valid] = pc.cast(pc.replace_substring(plain, decimal, "."), pa.float64())
    return values
