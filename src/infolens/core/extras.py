"""The optional dependencies, and the one place that says how to install them."""

from importlib.util import find_spec

from infolens.core.errors import MissingExtraError

_EXTRA_OF_MODULE = {"torch": "torch", "optuna": "torch", "distributed": "cluster"}


def installed(module: str) -> bool:
    return find_spec(module) is not None


def require(module: str, purpose: str, extra: str | None = None) -> None:
    """Raise `MissingExtraError`, with the install command, unless `module` is installed."""
    if not installed(module):
        extra = extra or _EXTRA_OF_MODULE[module]
        raise MissingExtraError(
            f"{purpose} needs {module}, which is not installed. "
            f'In your copy of infolens, run: pip install ".[{extra}]"'
        )
