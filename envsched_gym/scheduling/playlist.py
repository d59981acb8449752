"""Evaluation's stand-in for a scheduler."""

import itertools
import zlib
from collections import Counter, deque
from collections.abc import Iterable, Sequence

from envsched_gym.scheduling.outcomes import Rewards
from envsched_gym.scheduling.state.open_picks import Pick


class Playlist:
    """Hands out each task once, in order, and learns nothing. A cancelled task is handed out again.

    A seed depends only on the task's id and on how often it was listed before, so evaluations are comparable.
    """

    def __init__(self, tasks: Iterable[str]) -> None:
        listed: Counter[str] = Counter()
        self._left: deque[tuple[str, int]] = deque()
        for task in tasks:
            listed[task] += 1
            self._left.append((task, zlib.crc32(task.encode(), listed[task])))
        self._ids = itertools.count()

    def __len__(self) -> int:
        return len(self._left)

    def sample(self, n: int) -> list[Pick]:
        """Fewer than `n` picks once the list runs out."""
        taken = [self._left.popleft() for _ in range(min(n, len(self._left)))]
        return [Pick(next(self._ids), task, "evaluation", seed) for task, seed in taken]

    def report(self, pick: Pick, rewards: Rewards) -> bool:
        return True

    def cancel(self, pick: Pick) -> bool:
        self._left.appendleft((pick.task, pick.seed))
        return True

    def reward_range(self, task: str, returns: Sequence[float] = ()) -> tuple[float, float]:
        return 0.0, 1.0
