"""Filling a batch one best task at a time, without scoring the whole pool for every pick."""

import math

import numpy as np

from envsched_gym.graph.pairings import EXACT_LIMIT
from envsched_gym.scheduling.state.saved_arrays import Array, Bools, Floats
from envsched_gym.scheduling.strategies.caps import Room
from envsched_gym.scheduling.strategy import Run

LEADERS = 16
BENT = ", past a cap since nothing else was left"


def coverage_slots(run: Run, size: int, ratio: float) -> int:
    """The coverage picks in the next plan. Fractions carry over, so even batches of one keep the ratio."""
    issued = int(run.history.env_picks.sum())
    return math.floor((issued + size) * ratio + 1e-6) - math.floor(issued * ratio + 1e-6)


class Greedy:
    """Finds the free task of the lowest `tier` with the greatest priority − penalty × redundancy.

    Redundancy is the greatest similarity to a task in the batch. It only grows, so a score that is out of date is
    an upper bound, and only tasks that could still win are compared with new picks. Ties go to the lowest task
    number. Of more than `EXACT_LIMIT` candidates, those of the highest priority take part.
    """

    def __init__(self, room: Room, priority: Floats, tier: Array | None = None, penalty: float = 0) -> None:
        self._room, self._priority, self._tier, self._penalty = room, priority, tier, penalty
        self._listed_envs = np.zeros(len(room.graph.env_names), bool)
        self._wakings = room.wakings

    def best(self, envs: Bools) -> int:
        """The best task in these environments, which must hold a free one."""
        is_stale = self._wakings != self._room.wakings or (envs > self._listed_envs).any()
        if is_stale or not (eligible := self._room.free[self._tasks] & envs[self._envs]).any():
            self._shortlist(envs)
            eligible = np.ones(len(self._tasks), bool)
        scores = np.where(eligible, self._bounds, -np.inf)
        if self._penalty and self._room.tasks:
            self._settle(scores)
        return int(self._tasks[scores.argmax()])

    def _shortlist(self, envs: Bools) -> None:
        tasks = self._room.free_in(envs)
        if self._tier is not None:
            tiers = self._tier[tasks]
            tasks = tasks[tiers == tiers.min()]
        if len(tasks) > EXACT_LIMIT:
            tasks = tasks[np.argpartition(self._priority[tasks], -EXACT_LIMIT)[-EXACT_LIMIT:]]
        self._tasks = np.sort(tasks)
        self._envs = self._room.graph.env_index[self._tasks]
        self._bounds = self._priority[self._tasks]
        self._listed_envs, self._wakings = envs, self._room.wakings

    def _settle(self, scores: Floats) -> None:
        """Bring the leading `scores` up to date, and then all that could still beat them."""
        vectors = self._room.graph.space("within_env").vectors
        picked, settled = vectors[self._room.tasks], np.zeros(len(scores), bool)
        bar = np.partition(scores, -LEADERS)[-LEADERS] if len(scores) > 2 * LEADERS else -np.inf
        while len(places := np.flatnonzero((scores >= bar) & (scores > -np.inf) & ~settled)):
            tasks = self._tasks[places]
            redundancy = (picked @ vectors[tasks].T).max(axis=0, initial=0)
            scores[places] = self._bounds[places] = self._priority[tasks] - self._penalty * redundancy
            settled[places] = True
            bar = scores[settled].max()
