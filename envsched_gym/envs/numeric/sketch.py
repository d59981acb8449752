"""A menu as an array, by signed feature hashing."""

from array import array
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from envsched_gym.envs.numeric.menu import ASPECTS, MAX_OPTIONS, Menu, hash_words

CONTEXT_WIDTH = 256
OPTION_WIDTH = 16
SIZE = CONTEXT_WIDTH + MAX_OPTIONS * OPTION_WIDTH


def sketch(menu: Menu | None) -> NDArray[np.float32]:
    """The context and then each option, with every count cut off at ±1. All zeros for no menu."""
    observation = np.zeros(SIZE, np.float32)
    if menu is not None:
        parts: list[bytes] = []
        for context, *options in zip(menu.context, *menu.options, strict=True):
            parts.append(_context_counts(context))
            parts += map(_option_counts, options)
        by_aspect = np.frombuffer(b"".join(parts), np.float32).reshape(ASPECTS, -1)
        np.sign(np.add.reduce(by_aspect), out=observation[: by_aspect.shape[1]])
    return observation


@lru_cache(1 << 14)
def _context_counts(bag: str) -> bytes:
    return _counts(bag, CONTEXT_WIDTH)


@lru_cache(1 << 17)
def _option_counts(bag: str) -> bytes:
    return _counts(bag, OPTION_WIDTH)


def _counts(bag: str, width: int) -> bytes:
    counts = array("f", bytes(4 * width))
    for word in hash_words(bag):
        counts[word % width] += 1 if word >> 31 else -1
    return counts.tobytes()
