"""What a report says, apart from how it is shown.

A result builds one `Document`; `report.terminal` and `report.page` each render it. Every string
is plain text, so users' names need no escaping here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from infolens.core.notes import Note

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from infolens.core.arrays import Array

NARROW = 4.4
"""The width in inches of a chart that fits a phone, or half of a wide screen."""

WHAT_A_BIT_IS = (
    "A bit is the information in one fair yes-or-no answer. Telling four equally common classes "
    "apart takes two bits. For a number, unless it is a skewed amount, each bit halves the error."
)

_PHONE_CHARACTERS, _PAPER_CHARACTERS = 44, 110
AS_GOOD = "≈"
WHAT_AS_GOOD_MEANS = (
    f"{AS_GOOD} marks a score that cannot be told from the headline's, which allows for selection "
    "bias."
)
_FIRST_SCREEN_WORDS = 130  # A command takes about 15 of them.
_GRAVEST_FIRST = "fault", "doubt", "warning", "remark"
_NUMBER_OR_BLANK = re.compile(r"[\[(<>≈±+−\- ]*(\d|∞)|[–-]?$")


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    text: str


@dataclass(frozen=True)
class NameList:
    """Many `names`, folded under a `title`. A browser's search finds them; a terminal has none."""

    title: str
    names: Sequence[str]


@dataclass(frozen=True)
class TextTable:
    """Formatted cells. `highlight` holds row positions; the terminal stops at `terminal_rows`."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    highlight: Collection[int] = ()
    terminal_rows: int = 20

    @property
    def marks_as_good(self) -> bool:
        """Whether the reader needs `WHAT_AS_GOOD_MEANS`."""
        return any(cell.startswith(AS_GOOD) for row in self.rows for cell in row)

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds figures, and so is aligned to the right."""
        return [
            all(_NUMBER_OR_BLANK.match(row[column]) for row in self.rows)
            and max((len(row[column]) for row in self.rows), default=0) <= 28
            for column in range(len(self.header))
        ]

    @property
    def wide(self) -> bool:
        """Whether the columns do not fit side by side on a phone, where each row is then a card."""
        return self._least_width > _PHONE_CHARACTERS

    @property
    def crowded(self) -> bool:
        """Whether the columns fit on paper only if their words are broken."""
        return self._least_width > _PAPER_CHARACTERS

    @property
    def _least_width(self) -> int:
        """In characters. Titles wrap at their spaces, and so does any long text in a cell."""
        total = 0
        for column, (title, numeric) in enumerate(zip(self.header, self.numeric, strict=True)):
            cells = [row[column] for row in self.rows]
            pieces = cells if numeric else [*(c[:12] for c in cells), *" ".join(cells).split()]
            total += min(max(map(len, ["", *title.split(), *pieces])), 20) + 2
        return total


@dataclass(frozen=True)
class Chart:
    """A plot that `draw` puts on an empty figure, only when a page or an image file needs it.

    Sizes are in inches. Neighbouring `NARROW` charts stand side by side on a wide screen. A wider
    one is drawn again for phones. That is `on_phone`, where it needs another layout there.
    Pass users' names through `report.charts.label`. The terminal leaves charts out.
    """

    draw: Callable[[Figure], object]
    caption: str
    width: float = 8.0
    height: float = 3.4
    on_phone: Chart | None = None


@dataclass(frozen=True)
class Picture:
    """An image of uint8 `pixels`, shaped (height, width) or (height, width, 1 or 3).

    A `photograph` is for a person to judge. It is shown smoothly, in its own shape, and at least
    200 pixels wide, so give it up to 400. Any other picture shows its pixels as squares. A
    `sound`, in MP3, gets a player under it.
    """

    pixels: Array
    caption: str
    detail: str = ""
    photograph: bool = False
    sound: bytes = b""


@dataclass(frozen=True)
class Gallery:
    """Captioned images in a grid. The terminal leaves them out."""

    pictures: Sequence[Picture]
    caption: str = ""


@dataclass(frozen=True)
class Code:
    """Lines to paste, or any text whose spacing matters."""

    text: str
    caption: str = ""


Block = NameList | Paragraph | TextTable | Chart | Gallery | Code


@dataclass(frozen=True)
class Section:
    """A titled run of blocks. It is always on the page, and in the terminal if `in_terminal`.

    A `folded` one is background, such as the method. It goes to the end, and opens on a click.
    """

    title: str
    blocks: Sequence[Block]
    in_terminal: bool = False
    folded: bool = False


@dataclass(frozen=True)
class KeyFigure:
    """A headline number: `value` with its unit, and a `detail` such as its interval."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Alert:
    """A warning about the data: a short `title`, what was found, and what to do about it."""

    title: str
    finding: str
    remedy: str


@dataclass(frozen=True)
class Finding:
    """One `line` of the first screen, whose `details` and `folded` findings open on a tap.

    The figures suffer from a "fault", and were guarded against a "warning". A "doubt" leaves them
    open, and a "remark" does not touch them.
    """

    level: Literal["fault", "warning", "doubt", "remark"]
    title: str
    line: str
    details: Sequence[str] = ()
    folded: Sequence[Finding] = ()

    @classmethod
    def folding(cls, findings: Sequence[Finding]) -> Finding:
        """One that names these `findings`, and looks as grave as the first."""
        titles = " · ".join(each.title for each in findings)
        return cls(findings[0].level, "More findings", titles, folded=findings)


@dataclass(frozen=True)
class Bar:
    """A figure as `text`, and as a `length` from 0 to 1."""

    label: str
    text: str
    length: float


@dataclass(frozen=True)
class Summary:
    """What stands for the answers on the first screen.

    `scope` gives the headline's interval and split. The first of the `bars` is its figure, and
    `axis` names their metric. A `conditional` figure hangs on an open question.
    """

    headline: str
    scope: str = ""
    axis: str = ""
    bars: Sequence[Bar] = ()
    conditional: bool = False


@dataclass(frozen=True)
class Answers:
    """The questions that a report answers, each in a few plain sentences, and what to do next.

    A question without an answer is left out. `command` takes the next step, and `term` is the one
    line that defines the report's unit.
    """

    quality: str
    next_step: str
    trust: str = ""
    input: str = ""
    fixes: str = ""
    command: Code | None = None
    term: str = WHAT_A_BIT_IS

    def by_question(self) -> list[tuple[str, str]]:
        """Each question that has an answer, in order. The next step stands apart."""
        pairs = [
            ("How good can a model get?", self.quality),
            ("Can that figure be trusted?", self.trust),
            ("What should the model see?", self.input),
            ("What should be fixed?", self.fixes),
        ]
        return [(question, answer) for question, answer in pairs if answer]


@dataclass(frozen=True)
class Verdict:
    """The answer in plain words. A "caution" is one to read with care, such as a likely leak.

    The `alerts` are the warnings in full, and the `findings` show them in brief. The first screen
    has the `opening`, the findings and the next step. The other `answers` follow below.
    """

    headline: str
    sentences: Sequence[str] = ()
    tone: Literal["finding", "caution"] = "finding"
    alerts: Sequence[Alert] = ()
    answers: Answers | None = None
    findings: Sequence[Finding] = ()
    summary: Summary | None = None

    @property
    def opening(self) -> Summary:
        """The `summary`, or the words alone where there is no figure to draw."""
        return self.summary or Summary(self.headline, " ".join(self.sentences))


@dataclass(frozen=True)
class Document:
    """A whole report. It opens with the verdict, and the evidence follows."""

    title: str
    verdict: Verdict
    subtitle: str = ""
    figures: Sequence[KeyFigure] = ()
    sections: Sequence[Section] = ()
    notes: Sequence[Note] = ()

    @property
    def ordered_sections(self) -> list[Section]:
        """The sections in their order, except that the folded ones come last."""
        return sorted(self.sections, key=lambda section: section.folded)

    @property
    def first_screen_findings(self) -> Sequence[Finding]:
        """The least grave share one line, as far as it takes to leave room for the next step."""
        findings = shown = self.verdict.findings
        ranked = sorted(findings, key=lambda each: _GRAVEST_FIRST.index(each.level))
        for kept in range(len(findings) - 2, 0, -1):
            if self._first_screen_words(shown) <= _FIRST_SCREEN_WORDS:
                break
            rest = ranked[kept:]
            shown = [*(each for each in findings if each not in rest), Finding.folding(rest)]
        return shown

    def _first_screen_words(self, findings: Sequence[Finding]) -> int:
        summary, answers = self.verdict.opening, self.verdict.answers
        texts = [self.title, self.subtitle, summary.headline, summary.scope, summary.axis]
        texts += [f"{bar.label} {bar.text}" for bar in summary.bars]
        texts += [f"{each.title} {each.line}" for each in findings]
        if answers is not None:
            texts += [answers.next_step, answers.command.text if answers.command else ""]
        return len(" ".join(texts).split())
