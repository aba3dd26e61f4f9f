"""Bots, search, trained policies, and the matches that measure them."""
