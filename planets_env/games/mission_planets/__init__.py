"""Mission Planets."""
