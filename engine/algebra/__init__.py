"""Equations, degree, reach, volume and singular points."""
