from .core.errors import InfolensWarning as InfolensWarning
from .core.errors import InputError as InputError
