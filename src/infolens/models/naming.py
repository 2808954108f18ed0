"""Names for the candidates and models that users bring, and for what goes wrong in them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from infolens.core.errors import InputError


class UnusableError(Exception):
    """One candidate or model cannot be scored. The others go on."""


def by_name(entries: Any, what: str) -> dict[str, Any]:
    """A dict as it is, or one entry or a list of them under their own names, made unique."""
    if isinstance(entries, Mapping):
        named = {str(name): entry for name, entry in entries.items()}
    else:
        named = {}
        for entry in entries if isinstance(entries, list | tuple) else [entries]:
            name = _name_of(entry)
            taken = sum(other.split(" #")[0] == name for other in named)
            if not (taken and isinstance(entry, str)):
                named[f"{name} #{taken + 1}" if taken else name] = entry
    if not named:
        raise InputError(f"Give at least one {what}.")
    return named


def raised(error: Exception) -> UnusableError:
    """A user's exception, with its type and its first line."""
    return UnusableError(f"it raised {type(error).__name__}: {first_line(error)}")


def first_line(error: Exception) -> str:
    """The start of an exception's message, which may run to pages."""
    return next(iter(str(error).strip().splitlines()), "no message")


def _name_of(entry: Any) -> str:
    if isinstance(entry, partial):
        return _name_of(entry.func)
    if isinstance(entry, str):
        return entry
    name = getattr(entry, "__name__", None) or getattr(entry, "name", None)
    return name if isinstance(name, str) else type(entry).__name__
