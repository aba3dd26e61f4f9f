"""The rules of Mission Planets, one topic a file."""
