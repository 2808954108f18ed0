"""Results go to standard output; progress, notes and errors go to standard error."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.text import Text

from infolens.api.output import CommandOutput
from infolens.core.display import progress_bars
from infolens.core.errors import InfolensWarning
from infolens.core.notes import Note, counted
from infolens.core.progress import ANNOUNCEMENT, Progress
from infolens.report.document import Document
from infolens.report.strict_json import json_text
from infolens.report.terminal import terminal_text, terminal_view
from infolens.report.text import harmless, one_line, similar_notes

_MOST_NOTES = 12
_MOST_SIMILAR_NOTES = 3
_SECONDS_BETWEEN_LINES = 15

# Bars and notes share one console, so that a note appears above a moving bar.
_stderr = Console(stderr=True)
_warned: set[str] = set()  # A note may be both warned of and kept in the result.


def print_output(output: CommandOutput, as_json: bool) -> None:
    """Name the files that a command wrote, and print its result."""
    for path in output.written:
        print_status(f"Wrote {path}")
    if as_json:
        print_json(output.json, output.document.notes)
    else:
        print_document(output.document, output.closing)
    if output.failure is not None:
        raise output.failure


def print_document(document: Document, closing: str = "") -> None:
    """Print the notes and then the document, which opens with its verdict."""
    print_notes(document.notes)
    if sys.stdout.isatty():
        console = Console()
        console.print(terminal_view(document, closing), width=min(console.width, 120), crop=False)
    else:
        _print_result(terminal_text(document, width=120, closing=closing))


def print_json(result: object, notes: Iterable[Note] = ()) -> None:
    """Print `result` as strict JSON, after its `notes`."""
    print_notes(notes)
    _print_result(json_text(result))


def _print_result(text: str) -> None:
    sys.stdout.write(text.rstrip("\n") + "\n")


def print_notes(notes: Iterable[Note]) -> None:
    """Print notes, with long runs of similar ones abridged."""
    groups = similar_notes(note for note in notes if str(note) not in _warned)
    for group in groups[:_MOST_NOTES]:
        shown = group if len(group) <= _MOST_SIMILAR_NOTES + 1 else group[:_MOST_SIMILAR_NOTES]
        for note in shown:
            _print_note(str(note))
        if len(group) > len(shown):
            _print_note(f"and {len(group) - len(shown):,} more like this; --json lists them all")
    if left_out := sum(len(group) for group in groups[_MOST_NOTES:]):
        _print_note(f"and {counted(left_out, 'other note')}; --json lists them all")


def _print_note(message: str) -> None:
    _stderr.print(Text.assemble(("note: ", "yellow"), one_line(message)), soft_wrap=True)


def print_status(message: str) -> None:
    """Say something that is no part of the result, such as which file was written."""
    _stderr.print(Text(one_line(message)), soft_wrap=True)


def print_error(message: str) -> None:
    """Say why the command stops."""
    _stderr.print(Text.assemble(("error: ", "bold red"), harmless(message)), soft_wrap=True)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Print each distinct `InfolensWarning` as a note; other warnings are shown as usual."""
    seen: set[str] = set()
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, InfolensWarning):
            show_as_usual(message, category, *where, **more)
        elif str(message) not in seen:
            seen.add(str(message))
            if len(seen) <= _MOST_NOTES:
                _print_note(str(message))
                _warned.add(str(message))

    with warnings.catch_warnings(action="always", category=InfolensWarning):
        warnings.showwarning = show
        try:
            yield
        finally:
            _warned.clear()
    if len(seen) > _MOST_NOTES:
        _print_note(f"and {counted(len(seen) - _MOST_NOTES, 'other note')}")


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A `Progress` that draws bars in a terminal, and writes a line now and then in a log."""
    if not _stderr.is_interactive:
        yield ProgressLines()
        return
    with progress_bars(_stderr) as progress:
        yield progress


class ProgressLines:
    """A stage's name when it starts. A long one gets a count every few seconds, and at its end."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last_lines: dict[str, tuple[float, int]] = {}

    def __call__(self, stage: str, done: int, total: int, detail: str = "") -> None:
        if stage == ANNOUNCEMENT:
            print_status(detail)
            return
        now = self._clock()
        if stage in self._last_lines:
            then, shown = self._last_lines[stage]
            is_due = done > 0 and now - then >= _SECONDS_BETWEEN_LINES
            if not is_due and not 0 < shown < done == total:
                return
        if total:
            self._last_lines[stage] = now, done
            count = f": {done:,} of {total:,}" if done else "..."
            print_status(stage + count + (f" ({detail})" if detail else ""))
