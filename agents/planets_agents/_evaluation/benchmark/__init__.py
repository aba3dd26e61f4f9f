"""The benchmark: a fixed suite of matches, so that results can be compared between papers."""
