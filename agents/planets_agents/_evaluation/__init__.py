"""Matches, tournaments, the benchmark, balance, and their reports."""
