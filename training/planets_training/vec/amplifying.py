"""Making the previews of a `VecEnv` count for more than the other cells."""

from math import inf
from numbers import Real
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from planets_env import InvalidInput
from planets_env.utils.checks import one_of


def amplify_previews(env: VecEnv, gain: float = 6, only: str | None = None) -> VecNormalize:
    """A stock `VecNormalize` whose fixed statistics multiply the previews, and nothing else.

    They are few among the cells and mostly zero, so an MLP learns from them far sooner this way.

    Args:
        env: One of ours with `observe_previews=True`, such as from `vec_env`.
        gain: The factor.
        only: One feature to multiply, such as `"preview_outlook"` or a menu's `"offer_reach"`, in
            place of all that begin with `preview_`.
    """
    if not isinstance(env, VecEnv) or not env.has_attr("observation_layout"):
        raise InvalidInput(f"amplify_previews wraps a VecEnv of these games, not {env!r}.")
    if not isinstance(gain, Real) or not 0 < gain < inf:
        raise InvalidInput(f"gain must be a number above 0, not {gain!r}.")
    ruleset, layout = env.get_attr("ruleset", 0)[0], env.get_attr("observation_layout", 0)[0]
    if env.observation_space.shape != (max(cells.stop for cells in layout.values()),):
        raise InvalidInput(
            "amplify_previews must come before a wrapper that reshapes observations."
        )
    if only is not None:
        names = [one_of("only", only, list(layout))]
    elif ruleset.options.observe_previews:
        names = list(ruleset.engine.previews.fields)
    else:
        raise InvalidInput("The env has no previews to amplify. Pass observe_previews=True.")

    amplified = VecNormalize(env, training=False, norm_reward=False, clip_obs=np.inf)
    statistics: Any = amplified.obs_rms
    for name in names:
        statistics.var[layout[name]] = float(gain) ** -2
    statistics.count = 1  # `as_agent` takes less for statistics that were lost.
    return amplified
