"""Docked panels. Each reads the workspace; none imports another or computes."""
