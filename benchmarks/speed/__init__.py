"""Speed beside PettingZoo, OpenSpiel and Pgx: `make bench`."""
