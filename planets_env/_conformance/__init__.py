"""The conformance suite: what the library relies on in any game."""
