"""Lists of different lengths, laid end to end in flat arrays."""

from array import array
from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from envsched_gym.scheduling.state.saved_arrays import Ints

Key = TypeVar("Key", bound=Hashable)


def view(column: "array[int]") -> NDArray[np.int32]:
    """A growing column as NumPy sees it, without a copy. The column cannot grow while the view is held."""
    return np.frombuffer(column, np.int32)


def offsets(lengths: NDArray[np.integer]) -> Ints:
    """Where each list starts."""
    starts: Ints = lengths.cumsum(dtype=np.int64) - lengths
    return starts


def ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> Ints:
    """`range(start, start + length)` for every pair, end to end."""
    positions = (starts - offsets(lengths)).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


def spans(bounds: "array[int]", rows: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """The starts and lengths of some lists, where list i runs from `bounds[i]` to `bounds[i + 1]`."""
    edges = view(bounds)
    starts = edges[rows].astype(np.int64)
    return starts, edges[rows + 1] - starts


class Numbering(dict[Key, int]):
    """Gives each new key the next number, and tells `on_new` of it."""

    def __init__(self, on_new: Callable[[Key], object]) -> None:
        self._on_new = on_new

    def __missing__(self, key: Key) -> int:
        self._on_new(key)
        number = self[key] = len(self)
        return number
