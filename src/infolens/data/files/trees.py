"""A folder and a zip, seen alike: as names that lead to bytes. Nothing is extracted."""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.options import option
from infolens.data import limits
from infolens.data.dataset import Reader

FileTree = dict[str, Callable[..., bytes]]
"""Maps each file's path, relative and with forward slashes, to a function that reads it.

That function may be given a limit on the file's size, in place of the usual one.
"""

_CLUTTER = {"__macosx", "__pycache__", "@eadir", "thumbs.db", "desktop.ini"}
_UTF8_NAME_FLAG = 0x800


def open_tree(path: Path, encoding: str) -> FileTree:
    """The files of a folder or zip in name order, without hidden files and system clutter.

    A zip closes itself when the last function that reads from it is dropped.
    """
    files = _walk(path) if path.is_dir() else _members(open_zip(path), encoding)
    return dict(sorted(files, key=lambda item: item[0]))


def open_zip(path: Path) -> zipfile.ZipFile:
    """Open an archive that is whole and within the limit on its unpacked size."""
    declare_inputs([path])
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(
            f"{path.name} cannot be opened as an archive ({error}). Copy or download it again."
        ) from error
    if (size := unpacked_size(archive)) > limits.MAX_UNPACKED_BYTES:
        archive.close()
        raise InputError(
            f"{path.name} unpacks to {limits.gigabytes(size)}, over the limit of "
            f"{limits.gigabytes(limits.MAX_UNPACKED_BYTES)}. Give a part of it."
        )
    return archive


def unpacked_size(archive: zipfile.ZipFile) -> int:
    """The bytes that an archive declares. `zipfile` never returns more than that."""
    return sum(member.file_size for member in archive.infolist())


def tidy_path(name: str) -> str:
    """One spelling for a path, whether Windows, macOS or a script wrote it."""
    steps = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", "."))


@dataclass(frozen=True, slots=True)
class FileOnDisk:
    """Reads a file that is within the limit on its size. Many files share one `folder` object."""

    folder: Path
    name: str

    def __call__(self, limit: int | None = None) -> bytes:
        path = self.folder / self.name
        _check_size(path.stat().st_size, limit)
        return path.read_bytes()


def declare_files(files: Iterable[Reader]) -> None:
    """`declare_inputs` for the files of a tree. Those in a zip were declared with it."""
    declare_inputs(file.folder / file.name for file in files if isinstance(file, FileOnDisk))


def is_broken_link(file: Reader) -> bool:
    """Whether a file of a tree leads nowhere, as the link to a folder on another disk may."""
    return isinstance(file, FileOnDisk) and not (file.folder / file.name).exists()


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _walk(root: Path) -> Iterator[tuple[str, Reader]]:
    for folder, subfolders, names in os.walk(root, onerror=_refuse_folder, followlinks=True):
        here = Path(folder)
        subfolders[:] = [
            name for name in subfolders if not (_is_clutter(name) or _leads_back(here / name))
        ]
        prefix = here.relative_to(root).as_posix()
        for name in names:
            if not _is_clutter(name):
                printable = os.fsencode(f"{prefix}/{name}").decode(errors="backslashreplace")
                yield tidy_path(printable), FileOnDisk(here, name)


def _leads_back(folder: Path) -> bool:
    """Whether `folder` links to one of the folders that lead to it."""
    return folder.is_symlink() and any(folder.samefile(up) for up in folder.absolute().parents)


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")


def _members(archive: zipfile.ZipFile, encoding: str) -> Iterator[tuple[str, Reader]]:
    for member in archive.infolist():
        name = member.filename
        if not (name.isascii() or member.flag_bits & _UTF8_NAME_FLAG):
            # zipfile takes unflagged names for code page 437, but macOS writes UTF-8 there.
            name = _decoded(member.orig_filename.encode("cp437"), encoding)
        path = tidy_path(name)
        if not name.endswith(("/", "\\")) and not any(map(_is_clutter, path.split("/"))):
            yield path, partial(_read_member, archive, member)


def _decoded(name: bytes, encoding: str) -> str:
    try:
        return name.decode(encoding, "backslashreplace")
    except LookupError as error:
        raise InputError(
            f"Unknown {option('encoding')} {encoding!r}. Try cp437 or cp1252."
        ) from error


def _read_member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int | None = None
) -> bytes:
    _check_size(member.file_size, limit)
    try:
        with archive.open(member.filename) as stream:
            return stream.read(member.file_size)
    except Exception as error:  # Each compression method fails with errors of its own.
        raise OSError(f"it cannot be unpacked ({error})") from error


def _check_size(size: int, limit: int | None) -> None:
    if size > (limit := limit or limits.MAX_FILE_BYTES):
        raise OSError(f"it is over the limit of {limits.gigabytes(limit)} a file")
