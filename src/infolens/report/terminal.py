"""A document in the terminal: as on the page, the verdict comes first and the evidence follows.

Everything reaches Rich as `Text`, which it never reads as markup or emoji codes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import StringIO

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from infolens.core.notes import counted
from infolens.report.document import (
    WHAT_AS_GOOD_MEANS,
    Block,
    Code,
    Document,
    Finding,
    NameList,
    Paragraph,
    Summary,
    TextTable,
    Verdict,
)
from infolens.report.text import harmless, one_line, shortened

_LONGEST_CELL = 72
_TONE_STYLES = {"finding": "bold green", "caution": "bold yellow"}
_LEVEL_STYLES = {"fault": "bold red", "warning": "red", "doubt": "bold yellow", "remark": "dim"}
_BAR_CELLS = 30


def terminal_view(document: Document, closing: str = "") -> RenderableType:
    """The document for a Rich console, without its notes, which belong on standard error.

    The `closing` line says where the rest is.
    """
    parts: list[RenderableType] = [Text(one_line(document.title), "bold")]
    if document.subtitle:
        parts.append(Text(one_line(document.subtitle), "dim"))
    parts += [Text(), *_first_screen(document.verdict), *_details(document.verdict)]
    for section in document.ordered_sections:
        if section.in_terminal:
            parts += [Text(), Text(one_line(section.title), "bold cyan")]
            parts += [part for block in section.blocks for part in _block(block)]
    if closing:
        parts += [Text(), Text(one_line(closing), "dim")]
    return Group(*parts)


def terminal_text(document: Document, width: int = 100, closing: str = "") -> str:
    """The terminal's view as a string without colours."""
    text = StringIO()
    console = Console(file=text, width=width, color_system=None, force_jupyter=False)
    console.print(terminal_view(document, closing), crop=False)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph():
            yield Text(one_line(block.text))
        case TextTable():
            yield _table(block)
            if (left_out := len(block.rows) - block.terminal_rows) > 0:
                yield Text(f" … and {counted(left_out, 'more row')}", "dim")
            if block.marks_as_good:
                yield Text(WHAT_AS_GOOD_MEANS, "dim")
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


def _first_screen(verdict: Verdict) -> Iterator[RenderableType]:
    summary, answers = verdict.opening, verdict.answers
    yield Text(one_line(summary.headline), _TONE_STYLES[verdict.tone])
    if summary.scope:
        yield Text(one_line(summary.scope))
    if summary.bars:
        yield from (Text(f"\n{summary.axis}", "dim"), _bars(summary))
    if verdict.findings:
        yield from (Text(), _findings(verdict.findings))
    if answers is not None:
        yield Text.assemble(("\nWhat next?\n", "bold"), one_line(answers.next_step))
        if answers.command:
            yield from _block(replace(answers.command, caption=""))


def _bars(summary: Summary) -> RichTable:
    grid = RichTable.grid(Column(), Column(justify="right"), Column(), padding=(0, 2))
    for position, bar in enumerate(summary.bars):
        cells = bar.label, bar.text, "#" * round(_BAR_CELLS * bar.length)
        grid.add_row(*map(Text, cells), style=None if position else "bold")
    return grid


def _findings(findings: Sequence[Finding]) -> RichTable:
    grid = RichTable.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for each in findings:
        title = "Warning. " * (each.level in ("fault", "warning")) + each.title
        grid.add_row(Text(title, _LEVEL_STYLES[each.level]), Text(one_line(each.line)))
    return grid


def _details(verdict: Verdict) -> Iterator[RenderableType]:
    """What a page opens on a tap, for the findings that call for action, and the advice."""
    texts = {f"{f.title}.": " ".join(f.details) for f in verdict.findings if f.level != "remark"}
    if verdict.answers is not None:
        texts |= dict(replace(verdict.answers, quality="", trust="").by_question())
    if any(texts.values()):
        yield Text("\nIn detail", "bold cyan")
    for title, text in texts.items():
        if text:
            yield Text.assemble((f"{title} ", "bold"), one_line(text))
