"""A document in the terminal: as on the page, the verdict comes first and the evidence follows.

Everything reaches Rich as `Text`, which it never reads as markup or emoji codes.
"""

from collections.abc import Iterator, Sequence
from io import StringIO

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from infolens.core.notes import counted
from infolens.report.document import (
    Block,
    Code,
    Document,
    KeyFigure,
    NameList,
    Paragraph,
    TextTable,
    Verdict,
)
from infolens.report.text import harmless, one_line, shortened

_LONGEST_CELL = 72
_TONE_STYLES = {"finding": "bold green", "caution": "bold yellow"}


def terminal_view(document: Document) -> RenderableType:
    """The document for a Rich console, without its notes, which belong on standard error."""
    parts: list[RenderableType] = [Text(one_line(document.title), "bold")]
    if document.subtitle:
        parts.append(Text(one_line(document.subtitle), "dim"))
    parts += [Text(), *_verdict(document.verdict)]
    if document.figures:
        parts += [Text(), _key_figures(document.figures)]
    if (answers := document.verdict.answers) is not None and answers.term:
        parts.append(Text(one_line(answers.term), "dim"))
    sections = [section for section in document.ordered_sections if section.in_terminal]
    for section in sections:
        parts += [Text(), Text(one_line(section.title), "bold cyan")]
        for block in section.blocks:
            parts += _block(block)
    if sections and answers is not None:  # The verdict may have scrolled away.
        style = _TONE_STYLES[document.verdict.tone]
        parts += [Text(), Text(f"In short: {one_line(document.verdict.headline)}", style)]
    return Group(*parts)


def terminal_text(document: Document, width: int = 100) -> str:
    """The terminal's view as a string without colours."""
    text = StringIO()
    console = Console(file=text, width=width, color_system=None, force_jupyter=False)
    console.print(terminal_view(document), crop=False)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph():
            yield Text(one_line(block.text))
        case TextTable():
            yield _table(block)
            if (left_out := len(block.rows) - block.terminal_rows) > 0:
                yield Text(f" … and {counted(left_out, 'more row')}, which the page shows", "dim")
            if block.caption:
                yield Text(one_line(block.caption), "dim")
        case NameList():
            yield Text(one_line(block.title), "dim")
        case Code():
            if block.caption:
                yield Text(one_line(block.caption), "dim")
            # The terminal wraps a long line itself, and it can then be pasted as one.
            yield Text(harmless(block.text), overflow="ignore", no_wrap=True)


def _table(table: TextTable) -> RichTable:
    columns = [
        Column(Text(one_line(name)), justify="right" if numeric else "left", overflow="fold")
        for name, numeric in zip(table.header, table.numeric, strict=True)
    ]
    view = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for position, row in enumerate(table.rows[: table.terminal_rows]):
        cells = (Text(shortened(one_line(cell), _LONGEST_CELL)) for cell in row)
        view.add_row(*cells, style="bold" if position in table.highlight else None)
    return view


def _key_figures(figures: Sequence[KeyFigure]) -> RichTable:
    styles = ("", "bold", "dim")
    grid = RichTable.grid(*(Column(style=s, overflow="fold") for s in styles), padding=(0, 2))
    for figure in figures:
        grid.add_row(*(Text(one_line(s)) for s in (figure.label, figure.value, figure.detail)))
    return grid


def _verdict(verdict: Verdict) -> Iterator[RenderableType]:
    for alert in verdict.alerts:
        yield Text.assemble((f"Warning. {alert.title}: ", "bold red"), one_line(alert.finding))
        yield Text(f"What to do: {one_line(alert.remedy)}\n")
    yield Text(one_line(verdict.headline), _TONE_STYLES[verdict.tone])
    for sentence in verdict.sentences:
        yield Text(one_line(sentence))
    for question, answer in verdict.answers.by_question() if verdict.answers else ():
        yield Text.assemble((f"\n{question}\n", "bold"), one_line(answer))
    if verdict.answers and verdict.answers.command:
        yield from _block(verdict.answers.command)
