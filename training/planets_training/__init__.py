"""Self-play with Stable-Baselines3. Everything here needs the `train` extra."""

import sys
from importlib.util import find_spec
from typing import Any

import lazy_loader

_NEEDED = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "filelock")

# The names in `__init__.pyi` are imported on first use, so that `planets-train --help` is quick.
_import_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# A model that release 0.1.0 saved names its classes by these modules.
for _stored in ("lean", "scorer", "seat_network", "soap"):
    sys.modules[f"{__name__}.{_stored}"] = sys.modules[__name__]


def require_extra(feature: str) -> None:
    """Raise `MissingExtra` unless the `train` extra is installed."""
    if not all(find_spec(package) for package in _NEEDED):
        from planets_env import MissingExtra

        raise MissingExtra(feature, "train")


def __getattr__(name: str) -> Any:
    if name in __all__:
        require_extra("Reading a .zip model" if name == "read_sb3_zip" else f"{__name__}.{name}")
    return _import_name(name)
