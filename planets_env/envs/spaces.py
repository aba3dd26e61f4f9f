"""Gymnasium spaces for feature vectors."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from planets_env.core.definition.layout import Layout
from planets_env.core.engine.state import EVENT_WIDTH


def counted_space(layout: Layout, dtype: Any) -> Box:
    """The features as they are, with each one's own bound."""
    return Box(0, layout.high.astype(dtype), dtype=dtype)


def scaled_space(layout: Layout) -> Box:
    """The features after `Layout.scaled`."""
    return Box(0.0, 1.0, (layout.size,), np.float32)


def history_spaces(rows: int) -> dict[str, Any]:
    """The parts that `history=rows` adds to an observation."""
    if not rows:
        return {}
    return {
        "history": Box(-128, 127, (rows, EVENT_WIDTH), np.int8),
        "history_length": Box(0, rows, (1,), np.int32),
        "history_overflow": Box(0, 1, (1,), np.int8),
    }
