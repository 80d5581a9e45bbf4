"""Softmax-weighted local PCA."""
