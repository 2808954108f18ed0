"""Options that several commands share, so that each means the same everywhere.

A command gives the default: `seed: Seed = 0`. The library checks names, and offers the nearest.
"""

import csv
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option


def parse_size(value: object) -> int | tuple[int, int] | Literal["native"]:
    """The longer side for "64", (height, width) for "48x64", or "native"."""
    text = str(value).strip().lower()
    if text == "native":
        return "native"
    if sides := re.fullmatch(r"([1-9]\d{0,8})(?:\s*[x×]\s*([1-9]\d{0,8}))?", text):
        return (int(sides[1]), int(sides[2])) if sides[2] else int(sides[1])
    raise BadParameter(
        f"{value!r} is no size. Give the longer side (64), height and width (48x64), or native."
    )


TableFile = Annotated[
    Path, Argument(metavar="TABLE", help="A CSV, Parquet, xlsx or other table file.")
]
TargetColumn = Annotated[
    str | None, Option("--target", metavar="COL", help="The column to predict.")
]
TargetColumns = Annotated[
    list[str] | None,
    Option(
        "--target",
        metavar="COL",
        help="The column to predict. Repeat it for several numbers, or for several columns of 0 "
        "and 1, which make a multilabel target.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]
Seed = Annotated[
    int,
    Option("--seed", min=0, max=2**32 - 1, metavar="N", help="The seed of every random choice."),
]
TaskName = Annotated[
    str | None,
    Option(
        "--task",
        metavar="NAME",
        help="classification, regression or multilabel (several target columns of 0 and 1). By "
        "default the target's values decide.",
    ),
]
Kinds = Annotated[
    list[str] | None,
    Option(
        "--kind",
        metavar="[COL=]KIND",
        help="Read a column, or the whole input, as number, category, date, duration, tags, text, "
        "id, image or audio. Repeat it for several. With signal, each row is one time series.",
    ),
]
Time = Annotated[
    str | None,
    Option(
        "--time",
        metavar="COL",
        help="A column of dates or numbers. Later rows are predicted from earlier ones. "
        "analyze does so by itself where dates show drift, unless this is none.",
    ),
]
Drop = Annotated[
    list[str] | None,
    Option("--drop", metavar="COL", help="A column to leave out. Repeat it for several."),
]
Weight = Annotated[
    str | None,
    Option("--weight", metavar="COL", help="A column that says how much each row counts."),
]
Together = Annotated[
    list[str] | None,
    Option(
        "--together",
        metavar="A,B,C",
        help="A table's columns that are kept or dropped as one. Repeat it for several sets.",
    ),
]
Group = Annotated[
    str | None,
    Option(
        "--group",
        metavar="COL",
        help="Rows that share this column's value, such as one person's, stay on one side of "
        "every split. Such a column is found without the flag, unless this is none.",
    ),
]
WorkingSize = Annotated[
    Any,  # Typer takes no union of types; `parse_size` states it.
    Option(
        "--size",
        parser=parse_size,
        metavar="N|HxW|native",
        help="The working size of images: the most for the longer side, or height and width.",
    ),
]
MaxSamples = Annotated[
    int | None,
    Option("--max-samples", min=1, metavar="N", help="Use a stratified sample of at most N."),
]
Device = Annotated[
    str | None,
    Option("--device", metavar="NAME", help="cpu, cuda or mps. By default the fastest."),
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Work on files and texts on this Dask cluster."),
]
Representations = Annotated[
    list[str] | None,
    Option(
        "--representation",
        metavar="NAME",
        help="A form of the images: rgb, ycbcr, prec, lab, dct, block-dct, dct-channels, haar, zca "
        "or shuffle, optionally followed by +std, +minmax or +raw. Repeat it for several.",
    ),
]
Families = Annotated[
    list[str] | None,
    Option(
        "--family",
        metavar="NAME",
        help="A family of networks: dense, conv or resnet. Repeat it for several.",
    ),
]


def column_sets(together: list[str] | None) -> list[list[str]]:
    """The names in each `Together`. One that holds a comma is quoted, as in a CSV file."""
    return list(csv.reader(together or (), skipinitialspace=True))
