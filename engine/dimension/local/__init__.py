"""The dimension at each point."""
