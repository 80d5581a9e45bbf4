"""The automatic local dimension, step by step. `survey` runs the steps."""
