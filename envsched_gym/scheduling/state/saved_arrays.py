"""Arrays that outlive the process: saved with the scheduler, and matched by name when the pool changes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from envsched_gym.errors import UsageError

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Axis:
    """The names of the pool's tasks, environments or templates, lined up with those of a checkpoint.

    Names that have left the pool are numbered after the `live` ones. Their rows are out of sight, but they
    are saved again, so they are still there if the names come back.
    """

    def __init__(self, names: Sequence[str], saved: Sequence[str] = ()) -> None:
        self.live = len(names)
        self.names = list(names)
        self.renumber = np.arange(len(saved))
        """Today's number for each saved one."""
        if saved and saved != self.names:
            numbers = {name: number for number, name in enumerate(names)}
            self.renumber = np.array([numbers.setdefault(name, len(numbers)) for name in saved])
            self.names = list(numbers)


class SavedArrays:
    """Hands out named arrays. Keep them and change them in place (`array[...] = new`, `array += x`).

    The type of `fill` sets the dtype, as in `np.full`. After a load, rows of known tasks, environments and
    templates hold their saved values and new ones hold `fill`.
    """

    def __init__(self, axes: Mapping[str, Axis], saved: Mapping[str, Array]) -> None:
        self._axes = axes
        self._saved = dict(saved)
        self._arrays: dict[str, Array] = {}
        self._absent_rows: dict[str, Array] = {}
        self.tables: dict[str, Array] = {}
        """For state that grows or shrinks: structured arrays, which you may replace at will. A field named
        "task" is renumbered on load, and rows of tasks that have left the pool are set aside."""
        for key in saved:
            if key.startswith("table/"):
                self._restore_table(key.removeprefix("table/"), self._saved.pop(key))

    def per_task(self, name: str, fill: ArrayLike = 0.0, shape: tuple[int, ...] = ()) -> Array:
        return self._along("task", name, fill, shape)

    def per_env(self, name: str, fill: ArrayLike = 0.0, shape: tuple[int, ...] = ()) -> Array:
        return self._along("env", name, fill, shape)

    def per_template(self, name: str, fill: ArrayLike = 0.0, shape: tuple[int, ...] = ()) -> Array:
        return self._along("template", name, fill, shape)

    def shared(self, name: str, initial: ArrayLike) -> Array:
        """An array of fixed shape that belongs to no task, such as a model's coefficients or a counter."""
        key = f"shared/{name}"
        if key not in self._arrays:
            self._claim(key, np.array(initial), rows=...)
        return self._arrays[key]

    def export(self) -> dict[str, Array]:
        """Everything, in the form that the constructor takes as `saved`."""
        tables = self._absent_rows | self.tables
        for name in self._absent_rows.keys() & self.tables.keys():
            tables[name] = np.concatenate([self._absent_rows[name], self.tables[name]])
        return self._arrays | {f"table/{name}": table for name, table in tables.items()}

    def _along(self, kind: str, name: str, fill: ArrayLike, shape: tuple[int, ...]) -> Array:
        axis, key = self._axes[kind], f"{kind}/{name}"
        if key not in self._arrays:
            self._claim(key, np.full((len(axis.names), *shape), fill), rows=axis.renumber)
        return self._arrays[key][: axis.live]

    def _claim(self, key: str, array: Array, rows: Any) -> None:
        if array.dtype.hasobject:
            raise UsageError(f"The array {key!r} holds Python objects, which cannot be saved. Use numbers.")
        if (saved := self._saved.pop(key, None)) is not None:
            if saved.shape != array[rows].shape:
                raise UsageError(
                    f"The array {key!r} was saved with the shape {saved.shape}, but the strategy now needs "
                    f"{array[rows].shape}. Load it with the settings that it was saved with."
                )
            array[rows] = saved
        self._arrays[key] = array

    def _restore_table(self, name: str, table: Array) -> None:
        if "task" in (table.dtype.names or ()):
            tasks = self._axes["task"]
            table["task"] = tasks.renumber[table["task"]]
            if (absent := table["task"] >= tasks.live).any():
                self._absent_rows[name], table = table[absent], table[~absent]
        self.tables[name] = table
