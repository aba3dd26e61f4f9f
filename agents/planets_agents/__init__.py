"""Bots, search, trained policies, and the matches that measure them."""

import lazy_loader

# The names in `__init__.pyi` are imported on first use, so that one bot does not load everything.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
