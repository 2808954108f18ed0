"""What an xlsx sheet's own XML tells, and calamine does not: its extent, and unsolved formulas."""

import re
import zipfile
from xml.etree import ElementTree

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted

# calamine makes room for every cell from the first to the last, however few are filled.
_LARGEST_SPARSE_SHEET = 5_000_000
_LEAST_FILLED = 0.01
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s(?:[^>]*?\s)?r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_FORMULA = re.compile(rb"<c\s([^>]*)(?<!/)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]*)</v>)?")


def inspect_sheet(archive: zipfile.ZipFile, title: str, name: str) -> list[Note]:
    """Refuse a sheet that a stray cell makes vast, and note formulas that were never computed."""
    content = _content_of(archive, title)
    letters, last_row, count = set(), b"0", 0
    for cell in _FILLED_CELL.finditer(content):
        letters.add(cell[1])
        last_row, count = cell[2], count + 1
    last_column = max(letters, key=_column_number, default=b"A")
    extent = int(last_row) * _column_number(last_column)
    if extent > _LARGEST_SPARSE_SHEET and count < _LEAST_FILLED * extent:
        raise InputError(
            f"Sheet {title!r} of {name} extends to {(last_column + last_row).decode()}, which is "
            f"{extent:,} cells, and only {count:,} are filled. Delete the stray cells far from the "
            "table, or save the table alone."
        )
    return _formula_notes(content, name)


def _formula_notes(content: bytes, name: str) -> list[Note]:
    """Programs that write formulas store no value for them, or 0 for every one."""
    formulas = _FORMULA.findall(content) if b"<f" in content else []
    unsolved = [cell for cell, value in formulas if not value and b't="str"' not in cell]
    found = "no stored value, and read as missing"
    if len(formulas) > 1 and all(value == b"0" for _, value in formulas):
        unsolved, found = (
            [cell for cell, _ in formulas],
            "0 as the stored value, perhaps uncomputed",
        )
    if not unsolved:
        return []
    first = b"".join(re.findall(rb'\br="(\w+)"', unsolved[0])).decode()
    message = (
        f"{counted(len(unsolved), 'formula')} with {found}, from cell {first} on; "
        "open the workbook in a spreadsheet and save it again"
    )
    return [Note("uncomputed-formulas", name, message)]


def _content_of(archive: zipfile.ZipFile, title: str) -> bytes:
    """The XML of the sheet called `title`. Workbooks of other formats give none."""
    try:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
        key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (KeyError, StopIteration, ElementTree.ParseError):
        return b""


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
