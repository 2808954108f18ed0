"""The `infolens` command: its subcommands, and how every one of them ends."""

import errno
import inspect
import re
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated

import typer

from infolens.cli.streams import forgiving_streams
from infolens.core.errors import InputError, MissingExtraError
from infolens.core.options import naming_flags

# The command NAME is the function NAME in cli/NAME.py. Its docstring is its help, and ends in a
# paragraph of command lines under "Examples:". It imports the library only when it is called.
COMMANDS: list[str] = ["analyze", "predict", "select", "project", "search", "budget"]

# Plain help starts sooner than Rich's, and never takes "[torch]" for markup.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"infolens {version('infolens')}")
        raise typer.Exit


@app.callback()
def _infolens(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """How good can a model get on your labelled table, images, text, sound or signals, can that
    figure be trusted, what should the model see, and what should you do next?

    \b
    Examples:
      infolens analyze --example lanes --out report.html
      infolens analyze customers.csv --target churned --save-model churn.model
      infolens predict churn.model new-customers.csv
    """


def register(group: typer.Typer, command: Callable[..., None]) -> None:
    """Add `command` to `group`, with the exit codes and the notes that all commands share."""

    @wraps(command)
    def guarded(**options: object) -> None:
        from infolens.cli.console import print_error, print_status, warnings_as_notes

        try:
            with naming_flags(), warnings_as_notes():
                command(**options)
        except (InputError, MissingExtraError) as error:
            print_error(str(error))
            raise typer.Exit(2) from None
        except OSError as error:  # Caches and temporary files can also find the disk full.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            print_error(f"Cannot write {error.filename or 'a file'}: {error.strerror}.")
            raise typer.Exit(2) from None
        except KeyboardInterrupt:
            print_status("Interrupted.")
            raise typer.Exit(130) from None

    # A line that holds only a backspace keeps the paragraph under it from being rewrapped.
    help_text = re.sub(r"\n\n(?=Examples?:)", "\n\n\b\n", inspect.getdoc(command) or "")
    group.command(help=help_text)(guarded)


for _name in COMMANDS:
    register(app, getattr(import_module(f"infolens.cli.{_name}"), _name))


def main() -> None:
    """Run the command line."""
    with forgiving_streams():
        app(prog_name="infolens")
