"""ARFF, the format of Weka and OpenML, which declares each column's name and type."""

import re
from typing import IO, Any

import arff
import pyarrow as pa

from infolens.core.errors import InputError
from infolens.core.notes import Note
from infolens.data.tables.cells import Cells, check_table_size
from infolens.data.tables.dates import read_dates
from infolens.data.tables.layout import listed, unique_names

ARFF_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*?)\s*""", re.IGNORECASE)
_CAUSES = {
    arff.BadAttributeName: "repeats an attribute's name",
    arff.BadDataFormat: "does not have one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not declare",
    arff.BadNumericalValue: "has text where a number is declared",
}
_CELL_BYTES = 50  # A cell is a Python object before it is put in a column.


def read_arff(text: IO[str], name: str) -> Cells:
    """The columns of a dense or sparse ARFF file. Nominal ones are categories, even of digits."""
    lines = text.read().removeprefix("\ufeff").split("\n")
    lines = [line.rstrip().removesuffix(",") for line in lines]
    declared = _simplify_declarations(lines, name)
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
    columns = zip(names, declared, zip(*content["data"], strict=True), strict=True)
    table = pa.table(
        [_typed(column, kind, values, notes) for column, kind, values in columns], names
    )
    return Cells(table, tuple(notes), typed=True)


def _simplify_declarations(lines: list[str], name: str) -> list[str]:
    """The declared types. The lines are changed to the types and spacing that the parser knows."""
    declared = []
    for number, line in enumerate(lines):
        if line.strip().lower().startswith("@data"):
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
            simple = {"date": "string", "integer": "real"}.get(kind, kind)
            if "{" in kind:
                simple = match[2].rpartition("}")[0] + "}"  # A comment may follow the values.
            lines[number] = f"@attribute {match[1]} {simple}"
            declared.append(kind)
    return declared


def _typed(column: str, kind: str, values: tuple[Any, ...], notes: list[Note]) -> pa.Array:
    if kind in ("numeric", "real", "integer"):
        return pa.array(values, pa.float64())
    cells = pa.array(values, pa.string())
    if kind == "date" and cells.null_count < len(cells):
        found = read_dates(column, cells, notes)
        return pa.array(found[0]) if found else cells
    return cells.dictionary_encode() if "{" in kind else cells
