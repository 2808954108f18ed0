"""The options of every command that reads a table."""

from typing import Annotated

from typer import Option

Delimiter = Annotated[
    str | None,
    Option(
        "--delimiter",
        metavar="CHAR",
        help="What parts a text table's cells. Commas, semicolons, tabs and bars are found.",
    ),
]
Decimal = Annotated[
    str | None,
    Option(
        "--decimal", metavar=".|,", help="The decimal mark, where 1,234 could be read two ways."
    ),
]
Sheet = Annotated[
    str | None,
    Option("--sheet", metavar="NAME", help="The sheet to read, where several hold a table."),
]
