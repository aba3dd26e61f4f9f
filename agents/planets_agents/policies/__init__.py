"""Trained policies. They are saved as safetensors, and play without torch or pickle."""

from planets_agents.policies.afterstate import AfterstatePolicy
from planets_agents.policies.bargainer import Bargainer
from planets_agents.policies.base import BasePolicy
from planets_agents.policies.baselines import Baseline, BaselineV1, BaselineV2
from planets_agents.policies.loading import load_policy
from planets_agents.policies.policy import Policy
from planets_agents.policies.recurrent import RecurrentPolicy

__all__ = [
    "AfterstatePolicy",
    "Bargainer",
    "BasePolicy",
    "Baseline",
    "BaselineV1",
    "BaselineV2",
    "Policy",
    "RecurrentPolicy",
    "load_policy",
]
