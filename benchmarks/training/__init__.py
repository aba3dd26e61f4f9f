"""The trainings that docs/training.md reports."""
