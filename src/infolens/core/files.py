"""Output files appear whole or not at all, and never in place of an input."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from infolens.core.errors import InputError

PathOrText = str | PathLike[str]

_NAME_ENDING = 50  # characters: enough for any suffixes, and never too long for a file name
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")

_FileIdentity = tuple[int, int] | str
_OUTPUTS = ContextVar[dict[_FileIdentity, Path] | None]("outputs", default=None)


class OverwriteError(InputError):
    """An output is also an input."""


@contextmanager
def guarding_inputs(*outputs: PathOrText | None) -> Iterator[None]:
    """Wrap the work of a command that will write these `outputs`, of which any may be None.

    One that cannot be written, or that is named twice, is refused at once. One that is also an
    input is refused when a reader declares that, which it does before any real work.
    """
    files: dict[_FileIdentity, Path] = {}
    for path in (Path(output) for output in outputs if output is not None):
        _check_writable(path)
        if path.exists() and not path.is_file():  # A pipe or a device takes any number of outputs.
            continue
        if (identity := _identity(path)) in files:
            raise InputError(f"Two outputs would be written to {path}. Give each its own name.")
        files[identity] = path
    token = _OUTPUTS.set(files)
    try:
        yield
    finally:
        _OUTPUTS.reset(token)


def declare_inputs(paths: Iterable[PathOrText]) -> None:
    """Readers name here the files that they use, so that no output replaces one of them."""
    outputs = _OUTPUTS.get() or {}
    # Most outputs are new, and then a folder of a million files costs nothing.
    if not any(path.exists() for path in outputs.values()):
        return
    for path in map(Path, paths):
        if (output := outputs.get(_identity(path))) and output.exists():
            raise OverwriteError(
                f"{output} is an input, and is never overwritten. Choose another name."
            )


def is_output(path: Path) -> bool:
    """Whether the command will write `path`."""
    return _identity(path) in (_OUTPUTS.get() or {})


def _identity(path: Path) -> _FileIdentity:
    """What all the names of one file share, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        real = os.path.realpath(path)
        return real.casefold() if sys.platform in ("darwin", "win32") else real
    return status.st_dev, status.st_ino


def _check_writable(path: Path) -> None:
    with _writing(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        place = path if path.exists() else _behind_links(path).parent
        if not path.exists() and not place.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {place}. Create it first.")
        if not os.access(place, os.W_OK):
            raise InputError(f"Cannot write {path}: {place} is read-only. Choose another place.")


@contextmanager
def replacing(path: PathOrText) -> Iterator[Path]:
    """Yield a scratch path with the same suffixes, whose content `path` gets if the block succeeds.

    Whatever `path` is, it stays: a link, a pipe, a device, or a file with its mode and owner.
    """
    path = Path(path)
    with _writing(path):
        deliver = _by_renaming if _can_be_renamed_over(path) else _by_copying
        with deliver(path) as scratch:
            yield scratch


def write_text(text: str, path: PathOrText) -> None:
    """Write `text` as UTF-8, whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def _can_be_renamed_over(path: Path) -> bool:
    """Whether `path` is new, or a writable file that has no other name and is no open stream."""
    if not path.exists():
        return True
    if not path.is_file() or path.stat().st_nlink > 1 or str(path).startswith(_OPEN_STREAMS):
        return False
    return os.access(path, os.W_OK) and os.access(_behind_links(path).parent, os.W_OK)


@contextmanager
def _by_renaming(path: Path) -> Iterator[Path]:
    """One step swaps the old content for the new, so not even a full disk or a kill leaves half."""
    real = _behind_links(path)
    scratch = real.with_name(f".{uuid4().hex[:8]}-{path.name[-_NAME_ENDING:]}")
    try:
        if real.exists():
            scratch.touch(mode=0o600)  # A private file's content is never readable by others.
        yield scratch
        if real.exists():
            with suppress(OSError, AttributeError):  # Not everyone may, and Windows has no chown.
                os.chown(scratch, real.stat().st_uid, real.stat().st_gid)
            shutil.copymode(real, scratch)
        scratch.replace(real)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _by_copying(path: Path) -> Iterator[Path]:
    """The content is finished elsewhere first, since writers may seek, which a pipe cannot."""
    with TemporaryDirectory() as folder:
        scratch = Path(folder, path.name)
        yield scratch
        with scratch.open("rb") as content, path.open("wb") as destination:
            shutil.copyfileobj(content, destination)


def _behind_links(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
