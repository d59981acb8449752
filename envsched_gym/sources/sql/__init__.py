"""Environments whose state is tables, and whose tools are guarded SQL or handlers."""
