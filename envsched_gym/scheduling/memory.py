"""Arrays that outlive the process: saved with the scheduler, and matched by name when the pool changes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Memory:
    """Hands out named arrays. Keep them and change them in place (`array[...] = new`, `array += x`).

    The type of `fill` sets the dtype, as in `np.full`. After a load, rows of known tasks, environments and
    templates hold their saved values and new ones hold `fill`.
    """

    def __init__(self, axes: Mapping[str, Sequence[str]]) -> None:
        self._sizes = {axis: len(names) for axis, names in axes.items()}
        self.tables: dict[str, Array] = {}
        """For state that grows or shrinks: structured arrays, which you may replace at will. A field named
        "task" is renumbered on load, and rows of tasks that have left the pool are set aside."""

    def per_task(self, name: str, fill: ArrayLike = 0.0, shape: tuple[int, ...] = ()) -> Array:
        return np.full((self._sizes["task"], *shape), fill)

    def per_env(self, name: str, fill: ArrayLike = 0.0, shape: tuple[int, ...] = ()) -> Array:
        return np.full((self._sizes["env"], *shape), fill)

    def per_template(self, name: str, fill: ArrayLike = 0.0, shape: tuple[int, ...] = ()) -> Array:
        return np.full((self._sizes["template"], *shape), fill)

    def shared(self, name: str, initial: ArrayLike) -> Array:
        """An array of fixed shape that belongs to no task, such as a model's coefficients or a counter."""
        return np.array(initial)
