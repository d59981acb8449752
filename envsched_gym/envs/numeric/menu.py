"""The options of one decision, each described by traits from which a policy can tell them apart."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

MAX_OPTIONS = 128

ASPECTS = 4
Traits = tuple[str, str, str, str]
"""One bag per aspect. An option's bag means something only beside the context's bag of the same aspect."""


class Menu(NamedTuple):
    context: Traits
    options: Sequence[Traits]
    answers: Sequence[Any]
    """What each option stands for: a tool's blank, a value or a `Mark`."""


def hash_words(bag: str) -> list[int]:
    """32 well-mixed bits per word, the same in every process."""
    return list(map(_hash_word, bag.split()))


@lru_cache(1 << 18)
def _hash_word(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(errors="replace"), digest_size=4).digest())
