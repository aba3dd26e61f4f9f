"""The env in which every seat learns, rollouts that follow each seat, and the workers."""
