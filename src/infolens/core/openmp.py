"""Importing LightGBM, whose OpenMP runtime may be missing or may clash with PyTorch's.

On macOS each brings a copy of libomp. A copy that is loaded second calls into the first, and
crashes once it starts a thread (https://github.com/lightgbm-org/LightGBM/issues/6595). So PyTorch's
is loaded first, and LightGBM's starts no thread.
"""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from infolens.core.errors import InputError

_INSTALL = {
    "darwin": "run: brew install libomp",
    "win32": "install the Microsoft Visual C++ Redistributable",
    "linux": "run: apt install libgomp1 (or dnf install libgomp)",
}


@cache
def import_lightgbm() -> Any:
    """The module `lightgbm`. Import it only through this, and only when a model needs it."""
    beside_torch = sys.platform == "darwin" and find_spec("torch") is not None
    if beside_torch:
        import_module("torch")
    try:
        lightgbm = import_module("lightgbm")
    except OSError as error:
        cause = str(error).partition("\n")[0]
        remedy = _INSTALL.get(sys.platform, "install one")
        raise InputError(
            f"LightGBM cannot be loaded ({cause}). It needs an OpenMP library, so {remedy}"
        ) from error
    if beside_torch:  # Loading a saved model has no num_threads of its own.
        lightgbm.basic._LIB.LGBM_SetMaxThreads(1)
    return lightgbm
