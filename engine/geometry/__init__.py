"""Degree, reach, volume and singular points."""
