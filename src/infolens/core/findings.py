"""What an audit finds: warnings about the data set, and the examples that they concern."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

WarningKind = Literal[
    "near-duplicates",
    "conflicting-labels",
    "shortcut",
    "leak",
    "drift",
    "repeated-rows",
    "repeated-entities",
    "synthetic-rows",
    "shift",
    "label-spellings",
]
QuestionKind = Literal["known-later", "censoring", "groups", "time", "shortcut", "column"]


@dataclass(frozen=True)
class DataWarning:
    """A fault of the data that can make a model look better than it will be in use.

    Attributes
    ----------
    kind : str
        Such as "leak" or "drift".
    message : str
        What was found, in full sentences.
    subjects : tuple of str
        The classes or columns that it concerns.
    remedy : str
        What to do about it.
    undermines : bool
        Whether the figures of this analysis suffer from it, or were already guarded against it.
    """

    kind: WarningKind
    message: str
    subjects: tuple[str, ...]
    remedy: str
    undermines: bool = True


@dataclass(frozen=True)
class Question:
    """Something about the data that only the user can know.

    Attributes
    ----------
    kind : str
        "known-later", "censoring", "groups", "time", "shortcut", or "column" for what one holds.
    message : str
        The question, and what to do about either answer.
    subjects : tuple of str
        The columns that it concerns.
    decisive : bool
        Whether the headline's figure hangs on the answer.
    """

    kind: QuestionKind
    message: str
    subjects: tuple[str, ...] = ()
    decisive: bool = False


class Issue(NamedTuple):
    """One affected `example`: a file's name, or a row's number from 1. `other` is its original."""

    example: str | int
    kind: str
    other: str | int | None
    detail: str


@dataclass(frozen=True)
class Audit:
    """The `warnings`, every affected example, and `questions` that only the user can settle."""

    warnings: Sequence[DataWarning] = ()
    issues: Sequence[Issue] = ()
    questions: Sequence[Question] = ()

    @property
    def undermining(self) -> list[DataWarning]:
        """The warnings of faults from which the figures suffer."""
        return [warning for warning in self.warnings if warning.undermines]

    def blamed(self, kind: WarningKind) -> list[str]:
        """The subjects of those of them that are of one `kind`, each once."""
        return list(
            dict.fromkeys(s for w in self.undermining if w.kind == kind for s in w.subjects)
        )

    def __add__(self, other: "Audit") -> "Audit":
        return Audit(
            (*self.warnings, *other.warnings),
            (*self.issues, *other.issues),
            (*self.questions, *other.questions),
        )
