"""Where the header lies among the first rows of a table: below any titles, above any units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from infolens.core.errors import InputError
from infolens.core.notes import Note, counted
from infolens.data.tables.cells import FileOptions
from infolens.data.tables.layout import HEAD_ROWS, NUMBER, SPACES, Heading, Row, filled, listed
from infolens.data.tables.numbers import MISSING_AMONG_NUMBERS
from infolens.data.tables.schema import Layout, Schema, folded

_MOST_SUBHEADINGS = 3


def find_heading(head: Sequence[Row], name: str, options: FileOptions) -> Heading:
    """The names of the columns, and where the rows of data begin.

    In a file that is to be transposed, the first row is kept as data, since it becomes a column.
    """
    used = [position for position, row in enumerate(head) if any(map(str.strip, row))]
    if not used:
        raise InputError(f"{name} is empty. A table needs a header and rows.")
    # The preamble of a GEO series matrix can be longer than the rest of the head.
    rows = [head[i] for i in used if not head[i][0].startswith("!Series_")] or head
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    fullest = max(len(filled(row)) for row in rows if len(row) == width)

    like = options.like
    if like and not options.no_header and max(known := count_known(head, like)):
        return _known_heading(head, known.index(max(known)), like, name)
    if options.no_header or options.transpose or (like and like.layout.no_header):
        first = next(
            (i for i in used if _may_be_data(head[i], width, 1 if like else fullest)), used[0]
        )
        names = [f"column {number + 1}" for number in range(len(head[first]))]
        notes = _skipping([head[i] for i in used if i < first], name)
        return Heading(names, first, notes, layout=Layout(no_header=True))

    padded = [*head, []]
    first = next(
        (i for i in used if not _is_title(head[i], padded[i + 1], width, fullest)), used[0]
    )
    end = first + 1 + _count_subheadings(head[first + 1 :], width)
    block = [i for i in used if first <= i < end]
    chosen = max(block, key=lambda i: len(set(filled(head[i]))))
    if head[first][0].startswith("# "):
        chosen = block[-1]
    skipped = [head[i] for i in used if i < end and i != chosen]
    row_names = tuple(head[i][0].strip() for i in block)
    layout = Layout(
        subheadings=tuple(cell for row in head[chosen + 1 : end] for cell in filled(row))
    )
    names = [cell.strip(SPACES) for cell in head[chosen]]
    return Heading(names, end, _skipping(skipped, name), row_names, layout)


def count_known(head: Sequence[Row], like: Schema) -> list[int]:
    """How many of the names of an earlier table each of the first rows has."""
    names = set(map(folded, like.names))
    return [len(names & {folded(cell.strip(SPACES)) for cell in set(row)}) for row in head]


def _known_heading(head: Sequence[Row], first: int, like: Schema, name: str) -> Heading:
    """The heading whose names are in row `first`. Each row below is judged by itself."""
    names = [cell.strip(SPACES) for cell in head[first]]
    numeric = {column for column, form in like.columns.items() if form.type == "number"}
    places = [at for column, at in like.find(names).items() if column in numeric]

    def is_subheading(row: Row) -> bool:
        if filled(row) and set(filled(row)) <= set(like.layout.subheadings):
            return True
        cells = [row[at] for at in places if at < len(row)]
        words = [cell for cell in cells if cell.strip() not in MISSING_AMONG_NUMBERS]
        # One word may be a slip in a row of data, unless it is all that a wide row holds.
        is_alone = len(row) > 2 and all(cell in cells for cell in filled(row))
        is_wordy = len(words) > 1 or (len(words) == 1 and is_alone)
        return is_wordy and not any(re.match(r"\W*\d", cell) for cell in row)

    below = head[first + 1 : -1][:_MOST_SUBHEADINGS]
    end = first + 1 + len(list(takewhile(is_subheading, below)))
    skipped = [row for row in (*head[:first], *head[first + 1 : end]) if filled(row)]
    return Heading(names, end, _skipping(skipped, name), (head[first][0].strip(),))


def _skipping(rows: Sequence[Row], name: str) -> tuple[Note, ...]:
    texts = [" ".join(cell.strip() for cell in filled(row)) for row in rows]
    message = f"skipped {counted(len(rows), 'row')} of titles or units: {listed(texts)}"
    return (Note("skipped-rows", name, message),) if rows else ()


def _may_be_data(row: Row, width: int, fullest: int) -> bool:
    is_remark = row[0].startswith("# ") or row[0].rstrip().endswith(":")
    return len(row) >= width and len(filled(row)) >= min(2, fullest) and not is_remark


def _is_title(row: Row, following: Row, width: int, fullest: int) -> bool:
    count = len(filled(row))
    if len(row) == width and count == width - 1 and not row[0].strip():
        return False  # A header that leaves the row labels unnamed.
    if count < fullest and (count == 1 or row[0].rstrip().endswith(":")):
        return True
    leads_data = len(filled(following)) > fullest / 2 and any(map(NUMBER.fullmatch, following))
    return (len(row) < width or count <= fullest / 2) and not leads_data


def _count_subheadings(rows: Sequence[Row], width: int) -> int:
    """How many of the `rows` below the header hold units, questions or other descriptions."""
    for count in range(min(_MOST_SUBHEADINGS, len(rows)), 0, -1):
        if rows[count - 1][0].startswith('{"ImportId"'):  # The last header row of Qualtrics.
            return count
        below = [row for row in rows[count:] if len(row) == width and any(row)]
        if len(below) > 1 and all(_describes(row, below) for row in rows[:count]):
            return count
    return 0


def _describes(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has no number, and has words that do not belong in the columns `below`.

    One word above numbers may be a slip in a row of data, so it counts only if it stands alone or
    beside words that the categories below never use.
    """
    if len(row) != len(below[0]) or any(map(NUMBER.fullmatch, row)):
        return False
    words = [
        i for i, cell in enumerate(row[:HEAD_ROWS]) if cell.strip() not in MISSING_AMONG_NUMBERS
    ]
    columns = {i: [other[i] for other in below] for i in words}
    above_numbers = sum(_is_numeric(cells[:10]) for cells in columns.values())
    categories = [i for i, cells in columns.items() if 4 * len(set(cells)) < len(cells)]
    is_foreign = sum(row[i] not in columns[i] for i in categories) > 1
    return above_numbers > 1 or (above_numbers == 1 and (len(words) == 1 or is_foreign))


def _is_numeric(cells: Row) -> bool:
    values = [cell for cell in cells if cell.strip() not in MISSING_AMONG_NUMBERS]
    return len(values) > 1 and all(map(NUMBER.fullmatch, values))
