"""The dimension of the whole sample."""
