"""How a message names an option: as a parameter in Python, and as a flag on the command line."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from infolens.core.errors import InputError

# The parameters whose flag is not simply their name with hyphens.
_FLAGS = {
    "backbones": "--backbone",
    "families": "--family",
    "groups": "--group",
    "kinds": "--kind",
    "n_components": "--dims",
    "n_features": "-k",
    "n_jobs": "--jobs",
    "random_state": "--seed",
    "representations": "--representation",
}

# This is one switch for the whole process, since readers raise errors from several threads.
_on_command_line = False


def option(parameter: str, value: object = None) -> str:
    """The option as the user would type it: ``task="regression"`` or ``--task regression``."""
    if _on_command_line:
        if value is None or value is True:
            return flag(parameter)
        values = value if isinstance(value, list) else [value]
        return shell_join(word for each in values for word in (flag(parameter), str(each)))
    if value is None:
        return f"`{parameter}`"
    return f'{parameter}="{value}"' if isinstance(value, str) else f"{parameter}={value!r}"


def command(name: str) -> str:
    """A command as the user would type it: ``il.analyze`` or ``infolens analyze``."""
    return f"infolens {name}" if _on_command_line else f"il.{name}"


def on_command_line() -> bool:
    """Whether the user types flags, and not Python."""
    return _on_command_line


def flag(parameter: str) -> str:
    """The command line's name for a parameter."""
    return _FLAGS.get(parameter, f"--{parameter.replace('_', '-')}")


def shell_join(words: Iterable[str]) -> str:
    """A command, quoted for the user's shell."""
    return " ".join(map(_quoted_for_posix if has_posix_shell() else _quoted_for_windows, words))


def has_posix_shell() -> bool:
    """Whether the user types commands into a shell like bash."""
    return sys.platform != "win32" or "MSYSTEM" in os.environ  # Git Bash sets that.


def _quoted_for_posix(word: str) -> str:
    """zsh, the shell of macOS, takes a bare =name for the path of a program."""
    quoted = shlex.quote(word)
    return f"'{word}'" if quoted.startswith("=") else quoted


def _quoted_for_windows(word: str) -> str:
    """For cmd and PowerShell. `subprocess.list2cmdline` would leave their & | , and ; bare."""
    if re.fullmatch(r"[\w./\\:+-]+", word):
        return word
    # PowerShell expands these within double quotes. cmd, which sets PROMPT, knows no others.
    if re.search(r"[$`]", word) and "PROMPT" not in os.environ:
        return "'{}'".format(word.replace("'", "''"))
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'


def given(**options: Any) -> dict[str, Any]:
    """The `options` that have a value, so that the others keep their defaults when passed on."""
    return {name: value for name, value in options.items() if value is not None}


def refuse_options(parameters: Iterable[str], subject: str) -> None:
    """Raise an error if there are any `parameters`, which would have no effect on `subject`."""
    if names := [option(parameter) for parameter in parameters]:
        raise InputError(f"{' and '.join(names)} cannot be set for {subject}. Leave that out.")


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this block, messages name the command line's flags."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before
