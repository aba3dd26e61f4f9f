"""Trained policies. They are saved as safetensors, and play without torch or pickle."""

from planets_agents.policies.policy import Baseline, Policy, load_policy

__all__ = ["Baseline", "Policy", "load_policy"]
