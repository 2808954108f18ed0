"""Notes: how a result tells what was sampled, resized, skipped or found suspicious."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from infolens.core.errors import InfolensWarning


@dataclass(frozen=True)
class Note:
    """A remark on one `subject`: a file, a column or a step of the work.

    `kind` is a short, stable name such as "sampled", for programs. `message` is for people, and
    its words may change.
    """

    kind: str
    subject: str
    message: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.message}"


def warn_of(notes: Iterable[Note]) -> None:
    """Raise notes as warnings, for functions whose result has no place for them."""
    for note in notes:
        warnings.warn(str(note), InfolensWarning, stacklevel=3)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 image", "4,000 images"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(names: Sequence[str]) -> str:
    """Names for a sentence: "a, b and c"."""
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
