from .core.errors import InfolensWarning as InfolensWarning
from .core.errors import InputError as InputError
from .representations.transformer import load_representation as load_representation
from .representations.transformer import make_representation as make_representation
from .scoring.omi import omi as omi
