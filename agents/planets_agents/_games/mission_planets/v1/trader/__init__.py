"""A trader that has learned what a deal is worth, and who will agree to it."""
