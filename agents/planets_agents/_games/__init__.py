"""The `Knowledge` of our own games: one folder for each engine, found by its entry point."""
