"""Tools for those who change a game: checking a board or universe, and measuring its balance."""
