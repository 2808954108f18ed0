"""The table of kinds. A new kind of column is one folder beside this file, and one entry here."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from infolens.core.errors import InputError, check_choice
from infolens.core.options import option
from infolens.data.files.types import FileType
from infolens.data.tables.declaring import WHOLE_INPUT
from infolens.kinds.audio.kind import Audio
from infolens.kinds.base import Kind
from infolens.kinds.contents import kind_of_cells
from infolens.kinds.image.kind import Image
from infolens.kinds.signal.kind import Signal
from infolens.kinds.tabular.dates import Date
from infolens.kinds.tabular.plain import Category, Duration, Identifier, Number
from infolens.kinds.tabular.tags import Tags
from infolens.kinds.text.kind import Text

KINDS: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (Number, Duration, Date, Tags, Text, Category, Identifier, Image, Audio, Signal)
}

AskedKinds = str | Sequence[str] | Mapping[Any, str] | None
"""What a user may say of the columns' kinds."""


def recognise(cells: pd.Series) -> Kind:
    """The first kind that recognises the cells. What none recognises is a category."""
    if (kind := kind_of_cells(cells)) is not None:
        return kind
    return next(filter(None, (kind.recognise(cells) for kind in KINDS.values())), Category())


def read_kinds(asked: AskedKinds) -> dict[str, str]:
    """The name of a kind by column. A bare KIND among texts of the form COL=KIND is that of all."""
    if isinstance(asked, Mapping):
        pairs = [(str(column), str(kind)) for column, kind in asked.items()]
    else:
        texts = [asked] if isinstance(asked, str) else asked or ()
        pairs = [str(text).rpartition("=")[::2] for text in texts]
    kinds: dict[str, str] = {}
    for column, kind in pairs:
        check_choice("kind", kind := kind.strip().lower(), list(KINDS))
        if kinds.setdefault(column, kind) != kind:
            subject = "the input" if column == WHOLE_INPUT else repr(column)
            raise InputError(
                f"{option('kinds')} makes {subject} both {kinds[column]} and {kind}. Give one."
            )
    return kinds


def file_types() -> list[FileType]:
    """The files that can be examples. The first is assumed where nothing tells another."""
    types = [kind.files for kind in KINDS.values() if kind.files is not None]
    return sorted(types, key=lambda files: files.has_other_uses)
