"""The trainings that docs/training-results.md reports."""
