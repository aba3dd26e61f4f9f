"""The `VecEnv` in which one seat learns, and what it shares with the env of self-play."""
