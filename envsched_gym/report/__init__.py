"""Turns run logs into one HTML page that works offline."""

from envsched_gym.report.page import write_report

__all__ = ["write_report"]
