"""Dimension as a function of scale."""
