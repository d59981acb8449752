"""Telling a number from the residue that binary arithmetic leaves in it."""

import math

_ULPS = 8
_LONG = 15  # digits; nobody types so many, so a shorter number is meant as it stands
_RUN = 5  # zeros or nines in a row, which a quotient has only by rare chance


def without_residue(value: float, scale: float = 0.0) -> float:
    """The short decimal that a result stands for: 0.15 for 100.10 - 99.95. Other numbers stay as they are.

    `scale` is the largest term of the sums that it came from, if that is known.
    """
    if value.is_integer() or not math.isfinite(value) or (not scale and len(repr(value)) < _LONG):
        return value
    if is_typed(value) and scale * 10 ** (_digits(value) - _LONG) < abs(value):
        return value
    is_cancelled = (math.frexp(value)[0] * 2**10).is_integer()  # all that is left of equal terms is a few bits
    room = most_residue(max(abs(value), scale))
    if is_cancelled and abs(value) <= max(room, 1e-6):
        return 0.0
    first = max(0, -math.floor(math.log10(abs(value))) - 1)
    errors = {places: abs(value - round(value, places)) for places in range(first, first + _LONG)}
    longest_run = min(errors, key=lambda places: errors[places] * 10.0**places)
    for places, error in errors.items():
        if error <= room or (places == longest_run and error < 10.0 ** -(places + _RUN)):
            return round(value, places) + 0.0
    return value


def most_residue(scale: float) -> float:
    """The error that a few sums of terms up to this size may gather."""
    return _ULPS * math.ulp(scale) if scale else 0.0


def is_typed(value: float) -> bool:
    """Whether it is whole or short, unlike a third."""
    return isinstance(value, int) or value.is_integer() or _digits(value) < _LONG


def _digits(value: float) -> int:
    return len(repr(abs(value)).partition("e")[0].replace(".", "").lstrip("0"))
