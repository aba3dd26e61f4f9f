"""The rules of Space Pirates, one topic a file."""
