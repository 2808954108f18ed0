"""Formats that are not read. Each is refused by its name, with the way to convert it."""

import re

from infolens.core.errors import InputError


def _with_pandas(function: str) -> str:
    return f'Convert it in Python: pandas.{function}.to_parquet("table.parquet")'


_UNPACK = "Unpack it first"
_EXPORT = "Export the table from it as CSV"

# What a file of each format starts with, what it is called, and the remedy.
_FORMATS = (
    (
        rb'\s*\{[^\n]*\}\s*\n\s*\{\s*"',
        "a JSON Lines file",
        _with_pandas("read_json(path, lines=True)"),
    ),
    (rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[', "a JSON file", _with_pandas("read_json(path)")),
    (
        rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\x00",
        "a Stata file",
        _with_pandas("read_stata(path)"),
    ),
    (rb"\$FL[23]@", "an SPSS file", _with_pandas("read_spss(path)")),
    (rb"\0{12}\xc2\xea|HEADER RECORD\*{7}", "a SAS file", _with_pandas("read_sas(path)")),
    (
        rb"ARROW1\0|FEA1[^ -~]|\xff{4}",
        "a Feather or Arrow file",
        _with_pandas("read_feather(path)"),
    ),
    (rb"ORC[\0-\x08\x11]|ORC\n[\0-\x08]", "an ORC file", _with_pandas("read_orc(path)")),
    (rb"\x89HDF\r\n", "an HDF5 file", _with_pandas("read_hdf(path)")),
    (
        rb"\s*(?i:<!doctype html|<html|<table)",
        "an HTML page",
        "If a download gave it, download the file itself. " + _with_pandas("read_html(path)[0]"),
    ),
    (rb"\s*<\?xml", "an XML file", _with_pandas("read_xml(path)")),
    (
        rb"\x80[\x02-\x05]",
        "a Python pickle, which can run code when it is opened",
        "Only if you trust it: " + _with_pandas("read_pickle(path)"),
    ),
    (rb"\x93NUMPY", "a NumPy array", _with_pandas("DataFrame(numpy.load(path))")),
    (
        rb"X\n\0\0\0|RD[XAB][23]\n",
        "an R data file",
        'Convert it in R: write.csv(table, "table.csv")',
    ),
    (
        rb"MATLAB \d\.\d MAT",
        "a MATLAB file",
        'Convert it in MATLAB: writetable(table, "table.csv")',
    ),
    (
        rb"%%MatrixMarket",
        "a Matrix Market file",
        "Load it with scipy.io.mmread, and give the matrix to feature_information",
    ),
    (rb"Obj\x01", "an Avro file", _with_pandas("DataFrame(fastavro.reader(file))")),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{8}DUCK[\0-\x7f]\0\0", "a DuckDB database", _EXPORT),
    (rb"\0\x01\0\0Standard ", "an Access database", _EXPORT),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb".{257}ustar[\0 ][0 ][0\0]", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb"\x1f\x9d", "a .Z archive", _UNPACK),
    (rb"\x1f\x8b", "compressed twice", _UNPACK),
    (rb"\x89PNG|\xff\xd8\xff", "a single image", "Give the folder that holds all the images"),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file itself with git lfs pull"),
)


def refuse_other_format(start: bytes, name: str) -> None:
    """Refuse the file that begins with `start`, if it has a known format that is not read."""
    for signature, kind, remedy in _FORMATS:
        if re.match(signature, start.removeprefix(b"\xef\xbb\xbf"), re.DOTALL):
            raise InputError(f"{name} is {kind}, and is not read as a table. {remedy}.")
