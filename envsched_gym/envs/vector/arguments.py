"""The arguments of a vector env's methods, checked and split by slot before anything changes."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import iterate

from envsched_gym.envs.catalog import Catalog
from envsched_gym.envs.spaces import AnyText
from envsched_gym.errors import UsageError


def per_slot(name: str, values: Any, size: int) -> Sequence[Any]:
    """A list or tuple holds one value per slot. Anything else is the value for all."""
    if not isinstance(values, list | tuple):
        return [values] * size
    if len(values) != size:
        raise UsageError(f"Expected {size} {name}, one per slot, but got {len(values)}.")
    return values


def masked_slots(mask: Any, size: int) -> list[int]:
    if mask is None:
        return list(range(size))
    array = np.asarray(mask)
    if array.dtype != np.bool_ or array.shape != (size,):
        raise UsageError(f"reset_mask must be {size} booleans, not {array.dtype} of shape {array.shape}.")
    return [int(slot) for slot in np.flatnonzero(array)]


def slot_seeds(seed: Any, size: int) -> Sequence[int | None]:
    if isinstance(seed, Integral):
        return range(int(seed), int(seed) + size)
    return per_slot("seeds", seed, size)


def slot_tasks(tasks: Any, size: int, catalog: Catalog) -> list[str | None]:
    named = per_slot("tasks", tasks.tolist() if isinstance(tasks, np.ndarray) else tasks, size)
    return [None if task is None else catalog.find(task).id for task in named]


def slot_actions(actions: Any, space: gym.Space[Any], size: int) -> dict[int, Any]:
    """The actions that are not None. `actions` is a batch of `space`, or a list with one action per slot."""
    if isinstance(space, gym.spaces.Dict) and isinstance(actions, Mapping):
        actions = list(iterate(space, actions))
    elif isinstance(actions, str | Mapping) or not isinstance(actions, Iterable):
        raise UsageError(f"Expected {size} actions, one per slot, but got one {type(actions).__name__}.")
    elif not isinstance(actions, list):
        is_text = isinstance(space, gym.spaces.Tuple) and isinstance(space[0], AnyText)
        actions = list(actions if is_text else iterate(space, actions))
    numbered = enumerate(per_slot("actions", actions, size))
    return {slot: action for slot, action in numbered if action is not None}
