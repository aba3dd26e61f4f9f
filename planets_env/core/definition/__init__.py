"""What a game is defined with in Python: its options, components, names and spec."""
