"""Numeric settings of a strategy that are checked when it is made."""

import math
from dataclasses import field, fields
from numbers import Integral, Real
from typing import Any

from envsched_gym.errors import UsageError


def number(default: float, least: float = 0, most: float = math.inf) -> Any:
    """A dataclass field for a finite number."""
    return field(default=default, metadata={"range": (Real, least, most)})


def whole(default: int | None, least: int = 0, most: float = math.inf) -> Any:
    """A dataclass field for a whole number. It may be None if that is its default."""
    return field(default=default, metadata={"range": (Integral, least, most)})


def check_ranges(settings: Any) -> None:
    for each in fields(settings):
        value = getattr(settings, each.name)
        if "range" not in each.metadata or (value is None and each.default is None):
            continue
        kind, least, most = each.metadata["range"]
        is_number = isinstance(value, kind) and not isinstance(value, bool) and math.isfinite(value)
        if not (is_number and least <= value <= most):
            noun = "whole number" if kind is Integral else "finite number"
            span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
            raise UsageError(f"{each.name} must be a {noun} {span}, not {value!r}.")
