"""A vector env with one scheduler for all its slots."""
