"""Filling a batch one best task at a time, without scoring the whole pool for every pick."""

import math

import numpy as np

from envsched_gym.graph.search import EXACT_LIMIT
from envsched_gym.scheduling.memory import Array, Bools, Floats, Ints
from envsched_gym.scheduling.strategies.caps import Room
from envsched_gym.scheduling.strategy import Run

BENT = ", past a cap since nothing else was left"


def coverage_slots(run: Run, size: int, ratio: float) -> int:
    """The coverage picks in the next plan. Fractions carry over, so even batches of one keep the ratio."""
    issued = int(run.history.env_picks.sum())
    return math.floor((issued + size) * ratio + 1e-6) - math.floor(issued * ratio + 1e-6)


class Greedy:
    """Finds the free task of the lowest `tier` with the greatest priority − penalty × redundancy.

    Redundancy is the greatest similarity to a task in the batch. It only lowers a score, so a shortlist by
    priority is enough whenever its winner beats the priority of every task outside. If not, the list grows,
    up to `EXACT_LIMIT` tasks. Ties go to the lowest task number.
    """

    def __init__(self, room: Room, priority: Floats, tier: Array | None = None, penalty: float = 0) -> None:
        self._room, self._priority, self._tier, self._penalty = room, priority, tier, penalty
        self._length = EXACT_LIMIT // 16
        self._listed_envs = np.zeros(len(room.graph.env_names), bool)
        self._wakings = room.wakings

    def best(self, envs: Bools) -> int:
        """The best task in these environments, which must hold a free one."""
        if self._wakings != self._room.wakings or (envs > self._listed_envs).any():
            self._shortlist(envs)
        while True:
            scores = np.where(self._room.free[self._tasks] & envs[self._envs], self._scores(), -np.inf)
            winner = scores.argmax()
            is_longest = self._length >= EXACT_LIMIT
            if scores[winner] > (-np.inf if is_longest else self._best_outside):
                return int(self._tasks[winner])
            if scores[winner] > -np.inf:
                self._length *= 4
            self._shortlist(envs)

    def _shortlist(self, envs: Bools) -> None:
        tasks: Ints = self._room.free_in(envs)
        if self._tier is not None:
            tiers = self._tier[tasks]
            tasks = tasks[tiers == tiers.min()]
        self._best_outside = -np.inf
        if len(tasks) > self._length:
            tasks = tasks[np.argpartition(self._priority[tasks], -self._length - 1)[-self._length - 1 :]]
            self._best_outside, tasks = self._priority[tasks[0]], tasks[1:]
        self._tasks = np.sort(tasks)
        self._envs = self._room.graph.env_index[self._tasks]
        self._listed_priority = self._priority[self._tasks]
        self._listed_envs, self._wakings = envs, self._room.wakings
        self._redundancy = np.zeros(len(tasks))
        self._compared = 0
        if self._penalty:
            self._vectors = self._room.graph.space("within_env").vectors[self._tasks]

    def _scores(self) -> Floats:
        if self._penalty and (new := self._room.tasks[self._compared :]):
            products = self._room.graph.space("within_env").vectors[new] @ self._vectors.T
            np.maximum(self._redundancy, products.max(axis=0), out=self._redundancy)
            self._compared += len(new)
        return self._listed_priority - self._penalty * self._redundancy
