"""Finding agents, and the one place that asks them."""
