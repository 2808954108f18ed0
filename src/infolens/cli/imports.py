"""The user's own code, named on the command line as module:function."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from infolens.core.errors import InputError


def with_imports(names: list[str] | None) -> dict[str, Any] | None:
    """Each name with what it stands for: itself if it is built in, else the imported object."""
    if not names:
        return None
    return {name: _imported(name) if ":" in name else name for name in names}


def _imported(name: str) -> Any:
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return resolve_name(name.replace(".py:", ":"))
    except Exception as error:  # Importing runs the user's code, which may raise anything.
        raise InputError(
            f"Cannot import {name}: {type(error).__name__}: {error}. Give module:function, for a "
            "module that is installed or in the current folder."
        ) from error
