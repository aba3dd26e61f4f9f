"""Gymnasium spaces for feature vectors."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from planets_env.core.definition.layout import Layout


def counted_space(layout: Layout, dtype: Any) -> Box:
    """The features as they are, with each one's own bound."""
    return Box(0, layout.high.astype(dtype), dtype=dtype)


def scaled_space(layout: Layout) -> Box:
    """The features after `Layout.scaled`."""
    return Box(0.0, 1.0, (layout.size,), np.float32)
