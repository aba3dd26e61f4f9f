"""Measurements of speed and strength. Each has a make target."""
