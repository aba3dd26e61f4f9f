"""The skills of `greedy` that can be switched off, to measure what each is worth."""

from planets_env.kit import Code


class Skill(Code):
    POWERS = 0
    BRIDGES = 1
    SPACE_CARDS = 2
    TRADE = 3


ALL_SKILLS = 2 ** len(Skill) - 1
BARGAINING = len(Skill)
"""One more member of a set of skills, with which `greedy` trades as `greedy-v1` does."""
