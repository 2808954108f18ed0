"""The flags that say how to read a file, which every command takes in the same form."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated

from typer import Option

Command = Callable[..., None]


def _all_flags(
    *,
    labels: Annotated[
        str | None,
        Option(metavar="FILE", help="The table that labels the files, or a file from --split."),
    ] = None,
    encoding: Annotated[
        str, Option(metavar="NAME", help="The encoding of a text table, such as cp1252.")
    ] = "utf-8",
    delimiter: Annotated[
        str | None,
        Option(
            metavar="CHAR",
            help="What separates cells, if it is not a comma, semicolon, tab or bar.",
        ),
    ] = None,
    decimal: Annotated[
        str | None,
        Option(metavar=".|,", help="The decimal mark, where 1,234 could be read two ways."),
    ] = None,
    sheet: Annotated[
        str | None,
        Option(metavar="NAME", help="The sheet, or the file in a folder or zip, with the table."),
    ] = None,
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data. Columns are named by position.")
    ] = False,
    transpose: Annotated[
        bool, Option("--transpose", help="The file has a variable in each row, as for genes.")
    ] = False,
) -> None:
    """This signature declares a flag for each field of `ReadingOptions`."""


def with_reading_flags(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Show Typer these flags in place of a command's ``**reading``, which receives their values."""
    flags = [flag for flag in signature(_all_flags).parameters.values() if flag.name not in without]

    def add_flags(command: Command) -> Command:
        declared = signature(command)
        own = [p for p in declared.parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
        vars(command)["__signature__"] = declared.replace(parameters=[*own, *flags])
        return command

    return add_flags
