"""Ways to draw a sample."""
