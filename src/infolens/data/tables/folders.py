"""The table in a folder or a zip archive: one file among its documents, or Parquet parts."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.tables.layout import listed


def _ending(suffixes: str) -> re.Pattern[str]:
    return re.compile(rf".*\.({suffixes})(\.(gz|bz2|xz|zst|lz4))?", re.IGNORECASE)


PARQUET_NAME = re.compile(r".*\.(parquet|parq|pq)", re.IGNORECASE)
_TABLE = _ending("csv|tsv|tab|data|arff|libsvm|svm|svmlight|parquet|parq|pq|xls[xmb]?|ods")
_MAYBE_TABLE = _ending("txt|dat|test|train|jsonl?|dta|sav|sas7bdat|rds|rdata|feather|orc|sqlite")
_DOCUMENT = _ending("md|rst|pdf|docx?|rtf|html?|xml|names|info|ya?ml|py|r|ipynb|bib|cff")
_ABOUT = re.compile(r"(.*/)?(read_?me|licen[cs]e|citation|index$)[^/]*", re.IGNORECASE)
# Writers keep their own records under names that start so. A partition has = in its name.
_HIDDEN = re.compile(r"(^|/)[._][^=/]*(/|$)|(^|/)\._|(?i:thumbs\.db|desktop\.ini)$")
_VERSIONED = {
    r"(^|/)_delta_log/": "a Delta Lake",
    r"(^|/)\.hoodie/": "a Hudi",
    r"(^|/)metadata/.*\.metadata\.json$": "an Iceberg",
}
_MOST_DOCUMENTS = 20


def is_table(path: PathOrText) -> bool:
    """Whether a folder or zip holds tables, and beside them nothing but a few documents."""
    try:
        if Path(path).is_dir():
            return _holds_only_tables(files_in(Path(path)))
        with zipfile.ZipFile(path) as archive:
            return _holds_only_tables(archive.namelist())
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def files_in(folder: Path) -> Iterator[str]:
    """The paths of the files below `folder`, from there."""
    for here, _, names in os.walk(folder):
        yield from ((Path(here) / name).relative_to(folder).as_posix() for name in names)


def choose_files(files: list[str], name: str, sheet: str | None) -> tuple[list[str], list[Note]]:
    """Those `files` that hold the table: one, or its Parquet parts in their order."""
    for pattern, kind in _VERSIONED.items():
        if any(re.search(pattern, file) for file in files):
            raise InputError(
                f"{name} is {kind} table, whose files may hold deleted rows, and is not read. "
                "Export it as plain Parquet."
            )
    shown = sorted((file for file in _visible(files) if not _ABOUT.fullmatch(file)), key=_by_number)
    tables = list(filter(_TABLE.fullmatch, shown))
    maybe = list(filter(_MAYBE_TABLE.fullmatch, shown))
    named = [file for file in shown if sheet in (file, Path(file).name, Path(file).stem)]
    chosen = named or tables or maybe
    if not chosen:
        raise InputError(f"There is no table in {name}. It holds {listed(shown) or 'no files'}.")
    if len(chosen) > 1 and not all(map(PARQUET_NAME.fullmatch, chosen)):
        raise InputError(
            f"{name} holds several tables: {listed(chosen, 10)}. Choose one, as in "
            f"{option('sheet', chosen[0])}."
        )
    others = sorted({*tables, *maybe} - set(chosen))
    message = f"read {listed(chosen)}, and not {listed(others)}; {option('sheet')} names another"
    return chosen, [Note("ignored-files", name, message)] if others and not named else []


def _holds_only_tables(files: Iterable[str]) -> bool:
    """Stops at the first image, so that a large image set is not listed."""
    has_table, documents = False, 0
    for file in _visible(files):
        if _ABOUT.fullmatch(file) or _DOCUMENT.fullmatch(file):
            documents += 1
        elif _TABLE.fullmatch(file) or _MAYBE_TABLE.fullmatch(file):
            has_table = True
        else:
            return False
    return has_table and documents <= _MOST_DOCUMENTS


def _visible(files: Iterable[str]) -> Iterator[str]:
    return (file for file in files if not file.endswith("/") and not _HIDDEN.search(file))


def _by_number(file: str) -> str:
    """A key that sorts part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file)
