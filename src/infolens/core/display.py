"""Progress bars, for the command line and for the functions that take long."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich import progress as bars
from rich.console import Console

from infolens.core.progress import ANNOUNCEMENT, Progress, silent


def showing(progress: Progress | bool) -> AbstractContextManager[Progress]:
    """The caller's own `progress` or, for True, bars where someone may be watching."""
    if callable(progress):
        return nullcontext(progress)
    console = Console(stderr=True)
    watched = console.is_interactive or console.is_jupyter
    return progress_bars(console) if progress and watched else nullcontext(silent)


@contextmanager
def progress_bars(console: Console) -> Iterator[Progress]:
    """A `Progress` that draws on `console`, and leaves nothing behind."""
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=24),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[detail]}", "dim", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as display:
        yield _ProgressBars(display)


class _ProgressBars:
    """A bar for each stage that is under way."""

    def __init__(self, display: bars.Progress) -> None:
        self._display = display
        self._tasks: dict[str, bars.TaskID] = {}

    def __call__(self, stage: str, done: int, total: int, detail: str = "") -> None:
        if stage == ANNOUNCEMENT:
            self._display.console.out(_printable(detail), highlight=False)
            return
        if stage not in self._tasks:
            self._tasks[stage] = self._display.add_task(_printable(stage), total=total, detail="")
        self._display.update(
            self._tasks[stage],
            completed=done,
            total=total,
            detail=_printable(detail),
            visible=done < total,
        )


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
