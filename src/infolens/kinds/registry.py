"""The table of kinds. A new kind of column is one folder beside this file, and one entry here."""

import pandas as pd

from infolens.data.files.types import FileType
from infolens.kinds.base import Kind
from infolens.kinds.contents import kind_of_cells
from infolens.kinds.image.kind import Image
from infolens.kinds.tabular.dates import Date
from infolens.kinds.tabular.plain import Category, Identifier, Number
from infolens.kinds.text.words import Text

KINDS: dict[str, type[Kind]] = {
    kind.name: kind for kind in (Number, Date, Text, Category, Identifier, Image)
}


def recognise(cells: pd.Series) -> Kind:
    """The first kind that recognises the cells. What none recognises is a category."""
    if (kind := kind_of_cells(cells)) is not None:
        return kind
    return next(filter(None, (kind.recognise(cells) for kind in KINDS.values())), Category())


def file_types() -> list[FileType]:
    """The files that can be examples."""
    return [kind.files for kind in KINDS.values() if kind.files is not None]
