"""Gymnasium's layout for a vector env's infos, built a column at a time."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBERS = (bool, int, float, np.number, np.bool_)


def batch_infos(infos: Mapping[int, Mapping[str, Any]], size: int) -> dict[str, Any]:
    """From infos by slot to one array per key, with a mask `_key` of the slots that have it. Dicts nest.

    A column's type fits all its values, where Gymnasium takes the first and would turn 0, 0.7 into 0, 0.
    """
    batched: dict[str, Any] = {}
    for key in dict.fromkeys(chain.from_iterable(infos.values())):
        column = {slot: info[key] for slot, info in infos.items() if key in info}
        slots = np.fromiter(column, np.intp, len(column))
        kinds = set() if key == "final_obs" else set(map(type, column.values()))
        if kinds and all(issubclass(kind, dict) for kind in kinds):
            batched[key] = batch_infos(column, size)
        else:
            batched[key] = _spread(list(column.values()), kinds, slots, size)
        batched[f"_{key}"] = mask = np.zeros(size, np.bool_)
        mask[slots] = True
    return batched


def _spread(values: list[Any], kinds: set[type], slots: NDArray[np.intp], size: int) -> NDArray[Any]:
    numbers = kinds and all(issubclass(kind, _NUMBERS) for kind in kinds)
    if numbers or (kinds == {np.ndarray} and len({value.shape for value in values}) == 1):
        packed = np.array(values)
        column = np.zeros((size, *packed.shape[1:]), packed.dtype)
    else:
        packed = np.fromiter(values, object, len(values))
        column = np.empty(size, object)
    column[slots] = packed
    return column
