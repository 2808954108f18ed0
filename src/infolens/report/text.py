"""Numbers, names and notes as text that is fit to show."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from infolens.core.notes import Note, counted, joined

if TYPE_CHECKING:
    from infolens.targets.base import Target

# Control characters but tab and newline, the overrides that reorder a line, and what is not
# valid in UTF-8 or XML, such as the surrogates that stand for a file name's undecodable bytes.
_HARMFUL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def harmless(text: object) -> str:
    """`text` with the characters that a terminal would obey spelt out as escapes."""
    return _HARMFUL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def one_line(text: object) -> str:
    """Harmless `text` with its line breaks and tabs turned into spaces."""
    return re.sub(r"[\t\n]", " ", harmless(text))


def shortened(text: str, width: int) -> str:
    """`text` in at most `width` cells. The middle goes, since long names differ at their ends."""
    if _fitting(text, width) == text:
        return text
    head = _fitting(text, width // 2)
    tail = _fitting(text[::-1], (width - 1) // 2)[::-1]
    return f"{head}…{tail}"


def _fitting(text: str, width: int) -> str:
    """The longest start of `text` that fits in `width` cells; a CJK character takes two."""
    for position, character in enumerate(text):
        width -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width < 0:
            return text[:position]
    return text


def number(value: float | None, decimals: int = 2) -> str:
    """A figure for a table: "1,234.50", never "-0.00", and a dash where there is none."""
    if value is None or math.isnan(value):
        return "–"
    return f"{value:z,.{decimals}f}".replace("inf", "∞")


def quantity(value: float) -> str:
    """A number on any scale, to about four digits."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def interval(low: float, high: float, decimals: int = 2) -> str:
    """An interval for a table or a sentence: "1.05 to 1.19"."""
    return f"{number(low, decimals)} to {number(high, decimals)}"


def outcomes(target: "Target") -> str:
    """How many classes, or labels, a discrete target has."""
    if target.classes is None:
        return counted(target.outputs, "binary label")
    return counted(target.outputs, "class", "classes")


def bit_decimals(target: "Target") -> int:
    """Rare classes have so little entropy that two decimals would show none."""
    return 4 if target.discrete and target.entropy() < 0.14 else 2


def task_of(task: str, names: Sequence[str]) -> str:
    """What is predicted, for a subtitle: "regression of price"."""
    return f"{task.replace('multilabel', 'multilabel classification')} of {joined(names)}"


def similar_notes(notes: Iterable[Note]) -> list[list[Note]]:
    """Distinct notes, grouped by their kind."""
    groups = defaultdict(list)
    for note in dict.fromkeys(notes):
        groups[note.kind].append(note)
    return list(groups.values())


def is_sample(notes: Iterable[Note]) -> bool:
    """Whether the `notes` say that the images were drawn from a larger set."""
    return any((note.kind, note.subject) == ("sampled", "sample") for note in notes)


def images_text(count: int, notes: Iterable[Note]) -> str:
    """For a subtitle: "1,200 images", or "a sample of 400 images"."""
    return "a sample of " * is_sample(notes) + counted(count, "image")
