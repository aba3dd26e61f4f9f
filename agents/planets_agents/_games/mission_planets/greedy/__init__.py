"""How `greedy` plays Mission Planets. Values are in hundredths of a point."""
