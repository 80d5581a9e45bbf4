"""Equations, their zero set, and its components with their degrees."""
