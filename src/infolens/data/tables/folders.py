"""The table in a folder or a zip archive: one file among its documents, or parts."""

import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from infolens.core.errors import InputError
from infolens.core.files import PathOrText
from infolens.core.notes import Note
from infolens.core.options import option
from infolens.data.tables.layout import listed
from infolens.data.tables.parquet import PARQUET_START


def _ending(suffixes: str) -> re.Pattern[str]:
    return re.compile(rf".*\.({suffixes})(\.(gz|bz2|xz|zst|lz4))?", re.IGNORECASE)


Opener = Callable[[str], IO[bytes]]

_PARQUET_NAME = re.compile(r".*\.(parquet|parq|pq)", re.IGNORECASE)
_TABLE = _ending("csv|tsv|tab|data|arff|libsvm|svm|svmlight|parquet|parq|pq|xls[xmb]?|ods")
_MAYBE_TABLE = _ending("txt|dat|test|train|jsonl?|dta|sav|sas7bdat|rds|rdata|feather|orc|sqlite")
_DOCUMENT = _ending("md|rst|pdf|docx?|rtf|html?|xml|names|info|ya?ml|py|r|ipynb|bib|cff|svg|eps")
_PLOT = _ending("png|jpe?g|gif|webp")
_TEXT = _ending("csv|tsv")
_TEXT_PART = re.compile(r"(.*/)?(part[-._]?\d[^/]*|[^/]+=[^/]*/[^/]+)")
_ABOUT = re.compile(r"(.*/)?(read_?me|licen[cs]e|citation|index$)[^/]*", re.IGNORECASE)
# Writers keep their own records under names that start so. A partition has = in its name.
_HIDDEN = re.compile(r"(^|/)[._][^=/]*(/|$)|(^|/)\._|(?i:thumbs\.db|desktop\.ini)$")
_VERSIONED = {
    r"(^|/)_delta_log/": "a Delta Lake",
    r"(^|/)\.hoodie/": "a Hudi",
    r"(^|/)metadata/.*\.metadata\.json$": "an Iceberg",
}
_MOST_DOCUMENTS = 20
_MOST_PLOTS = 10
_MOST_TABLES = 19
_LABEL_BYTES = 1 << 20


def is_table(path: PathOrText) -> bool:
    """Whether a folder or zip holds tables, and beside them only a few documents and plots."""
    folder = Path(path)
    try:
        if folder.is_dir():
            return _holds_only_tables(files_in(folder), lambda file: (folder / file).open("rb"))
        with zipfile.ZipFile(path) as archive:
            return _holds_only_tables(archive.namelist(), archive.open)
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


def files_in(folder: Path) -> Iterator[str]:
    """The paths of the files below `folder`, from there. A folder of several names counts once."""
    seen, roots = set(), [folder]
    for root in roots:  # Links come last, so that a folder is listed under its own name.
        for here, folders, names in os.walk(root, onerror=_fail):
            if (real := Path(here).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            links = [Path(here, name) for name in sorted(folders) if Path(here, name).is_symlink()]
            roots += [link for link in links if not folder.resolve().is_relative_to(link.resolve())]
            yield from ((Path(here) / name).relative_to(folder).as_posix() for name in names)


def _fail(error: OSError) -> None:
    """`os.walk` would pass over a folder that it cannot list, and so drop a partition."""
    raise error


def is_parquet(file: str, open_file: Opener) -> bool:
    """Hive and Athena give their parts no suffix, so there the first bytes tell."""
    if Path(file).suffix.isascii() and Path(file).suffix[1:].isalpha():
        return _PARQUET_NAME.fullmatch(file) is not None
    with open_file(file) as content:
        return content.read(len(PARQUET_START)) == PARQUET_START


def choose_files(
    files: list[str], open_file: Opener, name: str, sheet: str | None
) -> tuple[list[str], list[Note]]:
    """Those `files` that hold the table: one, or its parts in their order."""
    for pattern, kind in _VERSIONED.items():
        if any(re.search(pattern, file) for file in files):
            raise InputError(
                f"{name} is {kind} table, whose files may hold deleted rows, and is not read. "
                "Export it as plain Parquet."
            )
    shown = sorted((file for file in _visible(files) if not _ABOUT.fullmatch(file)), key=_by_number)
    parquet = {file for file in shown if is_parquet(file, open_file)}
    tables = [file for file in shown if file in parquet or _TABLE.fullmatch(file)]
    maybe = list(filter(_MAYBE_TABLE.fullmatch, shown))
    named = [file for file in shown if sheet in (file, Path(file).name, Path(file).stem)]
    chosen = named or tables or maybe
    if not chosen:
        raise InputError(f"There is no table in {name}. It holds {listed(shown) or 'no files'}.")
    if len(chosen) > 1 and not parquet.issuperset(chosen) and not _are_text_parts(chosen):
        raise InputError(
            f"{name} holds several tables: {listed(chosen, 10)}. Choose one, as in "
            f"{option('sheet', chosen[0])}."
        )
    others = sorted({*tables, *maybe} - set(chosen))
    message = f"read {listed(chosen)}, and not {listed(others)}; {option('sheet')} names another"
    return chosen, [Note("ignored-files", name, message)] if others and not named else []


def _are_text_parts(files: list[str]) -> bool:
    return all(_TEXT_PART.fullmatch(file) and _TEXT.fullmatch(file) for file in files)


def _holds_only_tables(files: Iterable[str], open_file: Opener) -> bool:
    """Stops after a few images, so that a large image set is not listed."""
    tables, plots, documents = [], list[Path](), 0
    for file in _visible(files):
        if _ABOUT.fullmatch(file) or _DOCUMENT.fullmatch(file):
            documents += 1
        elif _PLOT.fullmatch(file) and len(plots) < _MOST_PLOTS:
            plots.append(Path(file))
        elif (
            _TABLE.fullmatch(file)
            or _MAYBE_TABLE.fullmatch(file)
            or "=" in Path(file).name
            or is_parquet(file, open_file)
        ):
            tables.append(file)
        else:
            return False
    if plots and _are_examples(plots, tables, open_file):
        return False
    return bool(tables) and not _are_texts(tables) and documents <= _MOST_DOCUMENTS


def _are_texts(files: list[str]) -> bool:
    """Whether so many .txt files must each be an example, and no table or part of one."""
    texts = [f for f in files if f.lower().endswith(".txt") and not _TEXT_PART.fullmatch(f)]
    return len(texts) > _MOST_TABLES


def _are_examples(images: list[Path], tables: list[str], open_file: Opener) -> bool:
    """Whether a few images lie in class folders, or the rows of a table name most of them."""
    if len({image.parent for image in images} - {Path(table).parent for table in tables}) > 1:
        return True
    for table in tables:
        with open_file(table) as file:
            rows = file.read(_LABEL_BYTES).partition(b"\n")[2]
        cells = {cell.strip() for cell in re.split(rb'[,;|"/\\\t\r\n]', rows)}
        named = [i for i in images if {os.fsencode(i.name), os.fsencode(i.stem)} & cells]
        if 2 * len(named) >= len(images):
            return True
    return False


def _visible(files: Iterable[str]) -> Iterator[str]:
    return (file for file in files if not file.endswith("/") and not _HIDDEN.search(file))


def _by_number(file: str) -> str:
    """A key that sorts part.2 before part.10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file)
