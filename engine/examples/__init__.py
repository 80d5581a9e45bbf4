"""Generated samples of shapes whose answers are known."""
