"""What a user of stock Stable-Baselines3 needs: a `VecEnv`, and a way from models to agents."""
