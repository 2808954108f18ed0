"""ARFF, the format of Weka and OpenML, which declares each column's name and type."""

import re
from contextlib import suppress
from typing import IO, Any

import arff
import pandas as pd
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.core.options import option
from infolens.data.tables.cells import Cells, check_table_size
from infolens.data.tables.cutting import LINE_END
from infolens.data.tables.dates import read_dates
from infolens.data.tables.layout import listed, unique_names

ARFF_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*?)\s*""", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_LONG_INTEGER = re.compile(r"(?<![\d.])\d{16,}(?![\d.])")
_NUMERIC = ("numeric", "real", "integer")
_JAVA_DATES = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "EEE": "%a",
    "Z": "%z",
    "XXX": "%z",
}
_CAUSES = {
    arff.BadAttributeName: "repeats an attribute's name",
    arff.BadDataFormat: "does not have one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not declare",
    arff.BadNumericalValue: "has text where a number is declared",
}
_CELL_BYTES = 50  # A cell is a Python object before it is put in a column.


def read_arff(text: IO[str], name: str) -> Cells:
    """The columns of a dense or sparse ARFF file. Nominal ones are categories, even of digits."""
    whole = text.read().removeprefix("\ufeff")
    lines = [line.rstrip().removesuffix(",") for line in re.split(LINE_END, whole)]
    declared = _simplify_declarations(lines, name, bool(_LONG_INTEGER.search(whole)))
    weighted = _simplify_rows(lines, len(declared))
    check_table_size(_CELL_BYTES * len(declared) * (len(lines) - len(declared)), name)
    try:
        content = arff.load(lines)
    except arff.ArffException as error:
        number = min(max(error.line, 1), len(lines))
        cause = _CAUSES.get(type(error), "is not in a form that is read")
        raise InputError(
            f"{name}, line {number:,}: {listed([lines[number - 1].strip()])} {cause}. Mend that "
            "line, or save the ARFF file again with Weka."
        ) from error
    if not content["data"]:
        raise InputError(f"{name} has a header and no rows. Check that the file is complete.")
    names, notes = unique_names([attribute for attribute, _ in content["attributes"]])
    if weighted:
        message = f"left out the weights of {counted(weighted, 'row')}; to use them, save them as "
        notes.append(Note("ignored-weights", name, f"{message}a column for {option('weight')}"))
    columns = zip(names, declared, zip(*content["data"], strict=True), strict=True)
    table = pa.table(
        [_typed(column, kind, values, notes) for column, kind, values in columns], names
    )
    return Cells(table, tuple(notes), typed=True)


def _simplify_declarations(lines: list[str], name: str, exact: bool) -> list[str]:
    """The declared types. The lines are changed to the types and spacing that the parser knows.

    It reads numbers as floats, so `exact` ones pass through it as text.
    """
    declared = []
    for number, line in enumerate(lines):
        if line.strip().lower().startswith("@data"):
            lines[number] = "@data"
            break
        if line.strip().lower().startswith("@relation"):
            lines[number] = "@relation table"
        elif match := _ATTRIBUTE.fullmatch(line):
            kind = re.split(r"[\s%\[(]", match[2].lower())[0]
            if kind == "relational":
                raise InputError(
                    f"{name} is multi-instance ARFF, which is not read. Flatten it with Weka's "
                    "MultiInstanceToPropositional filter."
                )
            numeric = dict.fromkeys(_NUMERIC, "string" if exact else "real")
            simple = {"date": "string", **numeric}.get(kind, kind)
            if "{" in kind:
                values = match[2].rpartition("}")[0][1:]  # A comment may follow them.
                has_commas = "," in re.sub(_QUOTED, "", values)
                simple = "{" + (values if has_commas else ",".join(_tokens(values))) + "}"
            lines[number] = f"@attribute {match[1]} {simple}"
            declared.append(match[2] if kind == "date" else kind)
    return declared


def _tokens(line: str) -> list[str]:
    """As Weka cuts a line: at commas and spaces alike, up to any comment."""
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _simplify_rows(lines: list[str], width: int) -> int:
    """Change the rows to the one form that the parser knows, and count the weights that go."""
    weighted = 0
    for number in range(lines.index("@data") + 1 if "@data" in lines else len(lines), len(lines)):
        if not re.search(r"[\s%{]", lines[number]):
            continue
        tokens = _tokens(lines[number])
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, weighted = tokens[:-3], weighted + 1
        if tokens[:1] == ["{"] and tokens[-1] == "}" and not len(tokens) % 2:
            pairs = zip(tokens[1:-1:2], tokens[2:-1:2], strict=True)
            lines[number] = "{" + ",".join(map(" ".join, pairs)) + "}"
        elif len(tokens) == width:
            lines[number] = ",".join(tokens)
    return weighted


def _typed(column: str, kind: str, values: tuple[Any, ...], notes: list[Note]) -> pa.Array:
    if kind in _NUMERIC:
        numbers = pa.array(values)
        if numbers.type == pa.string():
            with suppress(pa.ArrowInvalid):
                return numbers.cast(pa.int64())
        return numbers.cast(pa.float64())
    cells = pa.array(values, pa.string())
    if kind.lower().startswith("date") and cells.null_count < len(cells):
        with suppress(ValueError, KeyError, IndexError):
            dates = pd.to_datetime(cells.to_pandas(), format=_date_format(kind), utc=True)
            return pa.array(dates.dt.tz_localize(None))
        found = read_dates(column, cells, notes)
        return pa.array(found[0]) if found else cells
    return cells.dictionary_encode() if "{" in kind else cells


def _date_format(declared: str) -> str:
    """The Java format in a declaration such as date "dd-MM-yyyy", for pandas."""
    java = _tokens(declared)[1]
    java = java[1:-1].replace("\\", "") if java[0] in "'\"" else java
    return re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA_DATES[part[0]], java)
