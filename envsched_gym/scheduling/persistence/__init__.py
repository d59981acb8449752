"""Checkpoints and the run log."""
