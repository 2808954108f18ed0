"""Options that several commands share, so that each means the same everywhere.

A command gives the default: `seed: Seed = 0`. The library checks names, and offers the nearest.
"""

import re
from typing import Annotated, Any, Literal

from typer import BadParameter, Option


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


Json = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]
Seed = Annotated[
    int,
    Option("--seed", min=0, max=2**32 - 1, metavar="N", help="The seed of every random choice."),
]
Task = Annotated[
    str | None,
    Option(
        "--task",
        metavar="classification|regression",
        help="The kind of task. By default the target's values decide.",
    ),
]
Group = Annotated[
    str | None,
    Option(
        "--group",
        metavar="COL",
        help="Rows that share this column's value, such as one person's, stay on one side of "
        "every split.",
    ),
]
Encoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="The encoding of a text table, such as cp1252.")
]
Size = Annotated[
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
Representations = Annotated[
    list[str] | None,
    Option(
        "--representation",
        metavar="NAME",
        help="A candidate: rgb, ycbcr, prec, lab, dct, block-dct, dct-channels, haar, zca or "
        "shuffle, optionally followed by +std, +minmax or +raw. Repeat it for several.",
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
