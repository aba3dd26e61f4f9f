"""The compiled part of the core: what every game's rules are written with and run by."""
