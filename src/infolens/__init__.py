"""How learnable is labelled data, in which form should a model see it, which inputs matter?

The names in ``__all__`` are the whole public interface. Each loads on first use, so importing
the package costs next to nothing. ``__init__.pyi`` lists them, for type checkers and for us.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
