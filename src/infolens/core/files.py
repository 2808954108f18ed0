"""Output files appear whole or not at all, and never in place of an input."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from uuid import uuid4

from infolens.core.errors import InputError

PathOrText = str | PathLike[str]


def check_output(path: PathOrText, *inputs: PathOrText) -> None:
    """Refuse, before the work starts, an output that cannot be written or is an input."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is the input, which is never overwritten. Choose another name.")


@contextmanager
def replacing(path: PathOrText) -> Iterator[Path]:
    """Yield a scratch path with the same suffixes, which becomes `path` if the block succeeds."""
    path = Path(path)
    scratch = path.with_name(f".{uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: PathOrText) -> None:
    """Write `text` as UTF-8, whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
