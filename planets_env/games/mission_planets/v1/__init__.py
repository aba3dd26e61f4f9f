"""Version 1, whose trade has counter-offers. Every other rule is the folder's above."""
