"""The algorithms, one a file, on a base that favors none."""
