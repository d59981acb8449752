"""Comparing what an agent did and said with what was expected, whatever holds the state."""
