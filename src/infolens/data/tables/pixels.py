"""Images that were saved as a table: a cell of pixels in each row, or a column for each pixel."""

import re

import pandas as pd

from infolens.core.errors import InputError
from infolens.core.notes import Note

_FEWEST_PIXELS = 64
_PIXEL_NAME = re.compile(r"(pixel|pix|px)[ _.]?\d+([ _x]\d+)?|\d+x\d+", re.IGNORECASE)
_PIXEL_LIST = re.compile(r"[\[(\s]*+(\d{1,3}(\.0*)?[\s,;\[\]()]*+)++")
_FEW_COLUMNS = 3
_MOST_COLUMNS = 100  # Wider tables are not searched for cells of pixels.
_ADVICE = (
    "To analyse them as images, reshape them to (rows, height, width), save them with "
    'numpy.savez("set.npz", images=..., labels=...) and give that file'
)


def pixel_notes(frame: pd.DataFrame, name: str) -> list[Note]:
    """Notes on the columns that seem to hold pixels, with the way to pass them as images."""
    notes = []
    named = sum(1 for column in frame.columns.tolist() if _PIXEL_NAME.fullmatch(column))
    if named >= _FEWEST_PIXELS:
        message = f"{named:,} columns hold pixels, but are read as a table. {_ADVICE}"
        notes.append(Note("pixels-in-table", name, message))
    for column, count in _columns_of_pixel_lists(frame).items():
        message = f"each cell seems to hold {count:,} pixels, which a table cannot use. {_ADVICE}"
        notes.append(Note("pixels-in-table", column, message))
    return notes


def refuse_pixel_lists(features: pd.DataFrame) -> None:
    """Refuse `features` that are little more than a column with an image in each cell."""
    if features.shape[1] <= _FEW_COLUMNS:
        for column, count in _columns_of_pixel_lists(features).items():
            raise InputError(f"Each cell of {column!r} seems to hold {count:,} pixels. {_ADVICE}.")


def _columns_of_pixel_lists(frame: pd.DataFrame) -> dict[str, int]:
    """The columns whose first cells each list equally many pixels, and how many."""
    found = {}
    for column, cells in frame.iloc[:5, :_MOST_COLUMNS].select_dtypes(exclude="number").items():
        counts = {_count_pixels(str(cell)) for cell in cells.dropna()}
        if len(counts) == 1 and (count := counts.pop()) >= _FEWEST_PIXELS:
            found[column] = count
    return found


def _count_pixels(cell: str) -> int:
    return (
        len(re.findall(r"[\d.]+", cell))
        if _PIXEL_LIST.fullmatch(cell) and not cell.isdigit()
        else 0
    )
