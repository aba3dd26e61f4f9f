"""Self-play training with Stable-Baselines3."""
