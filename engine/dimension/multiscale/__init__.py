"""The steps of the automatic local dimension, which `estimator.py` runs.

The dimension is measured at about a thousand points, the *sites*, and spread from them to the rest.
docs/local-dimension.md explains the method.
"""
