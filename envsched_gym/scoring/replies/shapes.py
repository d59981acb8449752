"""Which values look alike."""

import re
from collections.abc import Hashable
from decimal import Decimal
from functools import lru_cache

from envsched_gym.scoring.replies.phrases import Phrase

_SMALL = 10


@lru_cache(1 << 15)
def shape_of(phrase: Phrase) -> str:
    """The type of a number, date or time, "code" with its pattern of letters and digits, or else "text"."""
    key = phrase[0] if len(phrase) == 1 else ""
    if not isinstance(key, str):
        return type(key).__name__
    if "@" in key or any(map(str.isdigit, key)):
        return "code @" if "@" in key else "code " + re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", key))
    return "text"


def is_like(phrase: Phrase, wanted: Phrase) -> bool:
    """Numbers are alike if their lengths differ by at most a digit. Texts never are."""
    if shape_of(phrase) != shape_of(wanted) or shape_of(wanted) == "text":
        return False
    first, second = phrase[0], wanted[0]
    if isinstance(first, Decimal) and isinstance(second, Decimal):
        return abs(max(first.adjusted(), 0) - max(second.adjusted(), 0)) <= 1
    return True


def is_small(key: Hashable) -> bool:
    """Whether it may be a count of what the agent saw."""
    return isinstance(key, Decimal) and 0 <= key <= _SMALL and key == int(key)
