"""The delimiter and the header of a delimited file, judged from its first lines.

`csv.Sniffer` gives up on files with a title, a footnote, empty rows or trailing separators, so the
delimiter is found here.
"""

import re
from dataclasses import dataclass, replace
from itertools import chain, groupby

from infolens.core.errors import InputError
from infolens.core.options import option
from infolens.data.tables.cells import FileOptions
from infolens.data.tables.cutting import LINE_END, cut_rows
from infolens.data.tables.headings import count_known, find_heading
from infolens.data.tables.layout import HEAD_ROWS, Heading, Row, filled
from infolens.data.tables.schema import Schema

# Commas come last, since they also stand inside the numbers and text of the other dialects.
_DELIMITERS = ("\t", ";", "|", ",")
_HEAD_LINES = 20 * HEAD_ROWS  # A quoted cell may take many lines.
_QUOTED = r'"[^"]*"?'
_BARE_WORD = r"\b(?!(?:NA|NaN|Inf|TRUE|FALSE)\b)[^\W\d]"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


@dataclass(frozen=True)
class Dialect:
    """How a file's lines are cut, and how many of them come before its first row.

    A file that `quotes_text` has all its words in quotes, as R writes them.
    """

    delimiter: str
    heading: Heading
    heading_lines: int
    quotes_text: bool


def find_dialect(lines: list[str], name: str, options: FileOptions) -> Dialect:
    """The dialect of the file that starts with `lines`."""
    delimiter, head = _find_delimiter(lines, options.delimiter, options.like)
    heading = find_heading(head, name, options)
    line_breaks = re.findall(LINE_END, " ".join(chain.from_iterable(head[: heading.end])))
    heading_lines = heading.end + len(line_breaks)
    body = "".join(lines[heading_lines:HEAD_ROWS])
    quotes_text = _quotes_all_words("".join(lines[:heading_lines][-1:]) + body)
    quotes_text &= not options.like or options.like.layout.bare_na

    rows = [row for row in head[heading.end :] if len(filled(row)) > 1]
    if _has_row_labels(heading.names, rows):
        are_quoted = quotes_text and body.startswith('"')
        # One row with a cell too many shows no row labels, unless the earlier table had them.
        expected = not options.like or are_quoted or options.like.names[0] == "column 1"
        if (delimiter != "," and expected) or (are_quoted and not _may_have_decimal_commas(body)):
            heading = replace(heading, names=["", *heading.names])
    return Dialect(delimiter, heading, heading_lines, quotes_text)


def _find_delimiter(
    lines: list[str], given: str | None, like: Schema | None
) -> tuple[str, list[list[str]]]:
    """The character that cuts the first rows most evenly, or into known names, and those rows."""
    if not given and lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        given = hint[1]
    text = "".join(lines[:_HEAD_LINES])
    candidates = [_checked(given)] if given else [d for d in _DELIMITERS if d in text or d == ","]
    if like and not given:
        candidates = list(dict.fromkeys([like.layout.delimiter or ",", *candidates, "\t"]))
    heads = {candidate: cut_rows(text, candidate, HEAD_ROWS) for candidate in candidates}
    if like:
        best = max(candidates, key=lambda candidate: _likeness(heads[candidate], like))
        return best, heads[best]
    best = max(candidates, key=lambda candidate: _even_rows(heads[candidate]))
    delimiter = best if _even_rows(heads[best]) else candidates[-1]
    return delimiter, heads[delimiter]


def _likeness(head: list[list[str]], like: Schema) -> tuple[int, int]:
    """The known names in the header and the rows of its width, or else how even the rows are."""
    known = count_known(head, like)
    if not any(known):
        return 0, _even_rows(head)
    width = len(head[known.index(max(known))])
    return max(known), sum(len(row) == width for row in head)


def _quotes_all_words(text: str) -> bool:
    return '"' in text and not re.search(_BARE_WORD, re.sub(_QUOTED, "", text))


def _may_have_decimal_commas(body: str) -> bool:
    """Whether the comma that is one too many in each line of `body` may stand inside a number."""
    numbers = re.sub(_QUOTED, "", body)
    is_numbered = re.match(r'"\d+",', body)
    has_pairs = all(re.search(r"\d,\d", line) for line in numbers.split())
    return has_pairs and not is_numbered and not re.search(r"\d\.\d", numbers)


def _checked(delimiter: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter, delimiter)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(
            f"{option('delimiter')} takes one character, such as ';', or tab: not {delimiter!r}."
        )
    return delimiter


def _even_rows(head: list[list[str]]) -> int:
    """The most rows on end that have the same number of cells, or 0 if that number is one.

    Decimal commas cut the rows evenly too, and so may a title, but not the header between them.
    """
    widths = (len(row) for row in head if any(row))
    count, width = max(((len(list(run)), width) for width, run in groupby(widths)), default=(0, 1))
    return count if width > 1 else 0


def _has_row_labels(names: Row, rows: list[list[str]]) -> bool:
    """Whether every row starts with a label that the header leaves out, as R's write.table does."""
    return (
        {len(row) for row in rows} == {len(names) + 1}
        and any(row[-1].strip() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )
