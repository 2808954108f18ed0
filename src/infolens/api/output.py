"""What a command has to show when its work is done."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from infolens.report.document import Document


@dataclass(frozen=True)
class CommandOutput:
    """A result as a `document` for people and as `json` for programs, and the files `written`.

    `warned` says whether the data has a fault. A `failure` stopped the writing of files, and
    is raised once the result has been shown, so that the work is not lost. The terminal ends with
    the `closing` line.
    """

    document: Document
    json: object
    written: Sequence[Path] = ()
    warned: bool = False
    failure: BaseException | None = None
    closing: str = ""


def where_the_rest_is(page: Path | None, how: str = "--out report.html") -> str:
    """The closing line: the `page` that was written, or else `how` to get one."""
    if page is None:
        return f"For the whole report, add {how}."
    return f"The whole report is in {page}."
