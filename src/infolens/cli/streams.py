"""Standard streams whose failure does not stop a command before it has written its files."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


class _ForgivingFile(io.FileIO):
    """Keeps its first `error` in place of raising it, and from then on discards what it gets."""

    error: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.error is None:
            try:
                return super().write(data)
            except OSError as error:
                self.error = error
        return len(data)


@contextmanager
def forgiving_streams() -> Iterator[None]:
    """Let the block outlive its streams, and exit with 2 if its result could not be delivered.

    A reader that closes its pipe, as `head` does, has had all that it wants, so that is no error.
    """
    sys.stdout, results = _forgiving(sys.stdout)
    sys.stderr, _ = _forgiving(sys.stderr)
    try:
        yield
    finally:
        sys.stdout.flush()
        if results and results.error and not _is_a_closed_pipe(results.error):
            sys.stderr.write(f"error: Cannot write to standard output: {results.error.strerror}.\n")
            sys.exit(2)


def _is_a_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
    return on_windows or isinstance(error, BrokenPipeError)


def _forgiving(stream: TextIO | None) -> tuple[TextIO, _ForgivingFile | None]:
    """A stand-in for `stream`, which also escapes the characters that its encoding lacks."""
    if stream is None:  # It was closed before the command began.
        file, encoding = _ForgivingFile(os.devnull, "w"), "utf-8"
    elif stream.isatty() or not _is_the_systems(stream):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        return stream, None
    else:
        file, encoding = _ForgivingFile(stream.fileno(), "w", closefd=False), stream.encoding
    buffered = io.BufferedWriter(file)
    return io.TextIOWrapper(buffered, encoding, "backslashreplace", line_buffering=True), file


def _is_the_systems(stream: TextIO) -> bool:
    """Whether the process began with `stream`, which a notebook or a test may have replaced."""
    return stream in (sys.__stdout__, sys.__stderr__)
