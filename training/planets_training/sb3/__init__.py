"""What a user of stock Stable-Baselines3 needs: a quicker buffer, and models as agents."""
