"""Evaluation's stand-in for a scheduler."""

import itertools
import math
import zlib
from collections import deque
from collections.abc import Iterable

from envsched_gym.scheduling.outcomes import Rewards
from envsched_gym.scheduling.picks import Pick


class Playlist:
    """Hands out each task once, in order, and learns nothing. A cancelled task is handed out again.

    `tasks` holds pairs of a task id and its environment's name. A task's seed depends on its id and on how
    often it was listed before, so every evaluation of a task has the same start.
    """

    def __init__(self, tasks: Iterable[tuple[str, str]]) -> None:
        repeats: dict[str, int] = {}
        self._left: deque[tuple[str, str, int]] = deque()
        for task, env in tasks:
            repeats[task] = repeats.get(task, 0) + 1
            self._left.append((task, env, zlib.crc32(task.encode(), repeats[task])))
        self._ids = itertools.count()

    def __len__(self) -> int:
        return len(self._left)

    def sample(self, n: int) -> list[Pick]:
        """Fewer than `n` picks once the list runs out."""
        taken = [self._left.popleft() for _ in range(min(n, len(self._left)))]
        return [
            Pick(next(self._ids), task, env, "evaluation", seed, math.nan, math.nan)
            for task, env, seed in taken
        ]

    def report(self, pick: Pick, rewards: Rewards) -> bool:
        return True

    def cancel(self, pick: Pick) -> bool:
        self._left.appendleft((pick.task, pick.env, pick.seed))
        return True

    def reward_range(self, env: str) -> tuple[float, float]:
        return 0.0, 1.0
