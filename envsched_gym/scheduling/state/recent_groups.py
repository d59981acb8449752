"""Each task's latest groups of rewards, in flat columns that are cheap to append to and to save."""

from array import array
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Array, Axis
from envsched_gym.scheduling.state.step import ScoredGroup, Step

KEPT_GROUPS = 16
_COLUMNS = {"tasks": "i", "steps": "q", "sizes": "i", "rewards": "d"}
_PER_GROUP = ("tasks", "steps", "sizes")


class RecentGroups:
    """One row per group, oldest first, and their rewards end to end. Old rows are dropped in bulk."""

    def __init__(self, tasks: Axis, saved: Mapping[str, Array]) -> None:
        self._live = tasks.live
        columns = {name: saved.get(name, np.empty(0, code)) for name, code in _COLUMNS.items()}
        self._replace(columns | {"tasks": tasks.renumber[columns["tasks"]]})

    def add(self, step: int, group: ScoredGroup) -> None:
        columns = self._columns
        columns["tasks"].append(group.task)
        columns["steps"].append(step)
        columns["sizes"].append(len(group.rewards))
        self._starts.append(len(columns["rewards"]))
        columns["rewards"].fromlist(group.rewards)
        if len(self._starts) > self._limit:
            self._drop_old()

    def latest(self, task: int) -> list[list[float]]:
        rows = np.flatnonzero(self._view("tasks") == task)[-KEPT_GROUPS:]
        return [self._rewards(row) for row in rows.tolist()]

    def steps(self, before: int) -> Iterator[Step]:
        """What is left of the closed steps, for a strategy that did not see them happen."""
        rows = np.flatnonzero((self._view("tasks") < self._live) & (self._view("steps") < before)).tolist()
        by_step = sorted((self._columns["steps"][row], row) for row in rows)
        for index, members in groupby(by_step, itemgetter(0)):
            groups = [(self._columns["tasks"][row], self._rewards(row)) for _, row in members]
            yield Step.of(index, [ScoredGroup(task, rewards, [True] * len(rewards)) for task, rewards in groups])

    def export(self) -> dict[str, Array]:
        rewards = self._view("rewards")
        small = rewards.astype(np.uint8)  # rewards of 0 and 1, the usual case, take an eighth of the room
        columns = {name: self._view(name).copy() for name in _PER_GROUP}
        return columns | {"rewards": small if np.array_equal(small, rewards) else rewards.copy()}

    def _view(self, name: str) -> Array:
        """A column cannot grow while a view of it lives, so views never leave this class."""
        return np.frombuffer(self._columns[name], _COLUMNS[name])

    def _rewards(self, row: int) -> list[float]:
        start = self._starts[row]
        return self._columns["rewards"][start : start + self._columns["sizes"][row]].tolist()

    def _drop_old(self) -> None:
        tasks = self._view("tasks")
        order = np.argsort(tasks, kind="stable")
        ends = np.bincount(tasks).cumsum()
        keep = np.empty(len(tasks), bool)
        keep[order] = ends[tasks[order]] - np.arange(len(tasks)) <= KEPT_GROUPS
        kept = {name: self._view(name)[keep] for name in _PER_GROUP}
        self._replace(kept | {"rewards": self._view("rewards")[keep.repeat(self._view("sizes"))]})

    def _replace(self, columns: Mapping[str, Array]) -> None:
        self._columns = {name: _growable(code, columns[name]) for name, code in _COLUMNS.items()}
        self._starts = _growable("q", columns["sizes"].cumsum(dtype=np.int64) - columns["sizes"])
        self._limit = len(self._starts) * 5 // 4 + 4096


def _growable(code: str, values: Array) -> "array[Any]":
    column = array(code)
    column.frombytes(np.ascontiguousarray(values, code).view(np.uint8).data)
    return column
