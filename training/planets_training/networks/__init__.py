"""The networks that the algorithms train, and an optimizer for them."""
