"""Errors, checks, files and threads. Nothing here knows of games."""
