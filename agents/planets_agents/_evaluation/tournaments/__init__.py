"""Tournaments: everybody against everybody, with ratings."""
