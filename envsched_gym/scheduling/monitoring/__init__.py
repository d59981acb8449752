"""Findings, metrics and explanations. They read the state, and never change a pick."""
