"""A training run: its config, league, folder, checkpoints, logs and matches."""
