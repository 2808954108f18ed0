"""The errors and the warning that infolens raises on purpose."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """Data or options that cannot be used. The message names the cause and the remedy."""


class MissingExtraError(ImportError):
    """An optional dependency is absent. The message holds the install command."""


class InfolensWarning(UserWarning):
    """A result was returned, but something was set aside or it should be read with care."""


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuse a `value` that is none of `choices`, offering the nearest."""
    if isinstance(value, str) and value in choices:
        return
    nearest = get_close_matches(str(value), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"Unknown {what} {value!r}: choose from {', '.join(choices)}.{hint}")


class UnreadableError(Exception):
    """One example cannot be read. The message is a clause that says why."""
