"""Plots of results, on screen and in files. They know field types, not analyses."""
