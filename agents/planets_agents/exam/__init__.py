"""The benchmark: one fixed exam, so that results can be compared between papers."""
