"""Matches: paired deals, the ways of playing them, and what their results mean."""
