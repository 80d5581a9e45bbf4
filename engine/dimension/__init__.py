"""Estimators of local and global dimension, and dimension diagrams."""
