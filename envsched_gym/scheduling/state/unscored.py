"""Tasks that come back unscored. A strategy never hears of them, so it would take them for untried for ever."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from envsched_gym.scheduling.monitoring.health import Finding, name_some
from envsched_gym.scheduling.outcomes import ScaledRewards
from envsched_gym.scheduling.state.saved_arrays import Bools, Ints, SavedArrays

LONGEST_REST = 8
"""In epochs, which are as many picks as the pool has tasks."""
NOTABLE = (2, 8)
"""The groups, or else the rollouts, in a row that make a finding."""


class UnscoredTasks:
    """After a wholly unscored group a task rests for an epoch, and for twice as long after each further one."""

    def __init__(self, memory: SavedArrays) -> None:
        self._streaks: Ints = memory.per_task("unscored_streak", 0, (2,))
        self._rests_until: Ints = memory.per_task("rests_until", 0)
        self._last_rest: Ints = memory.shared("last_rest", [0])

    def count(self, task: int, report: ScaledRewards, issued: int) -> None:
        if report.rewards:
            if self._last_rest[0]:
                self._streaks[task], self._rests_until[task] = 0, 0
        elif report.unscored:
            self._streaks[task] += 1, report.unscored
            epochs = min(2 ** min(self._streaks.item(task, 0) - 1, LONGEST_REST), LONGEST_REST)
            self._rests_until[task] = until = issued + epochs * len(self._rests_until)
            self._last_rest[0] = max(self._last_rest[0], until)

    @contextmanager
    def resting(self, allowed: Bools, issued: int) -> Iterator[None]:
        """Bar them for the length of the block, unless no other task is allowed, as during an outage."""
        if self._last_rest[0] <= issued or not (awake := allowed & (self._rests_until <= issued)).any():
            yield
            return
        before, allowed[:] = allowed.copy(), awake
        try:
            yield
        finally:
            allowed[:] = before

    def findings(self, ids: Sequence[str]) -> Iterator[Finding]:
        notable = np.flatnonzero((self._streaks >= NOTABLE).any(axis=1)).tolist() if self._last_rest[0] else []
        if tasks := [ids[task] for task in notable]:
            advice = "They are tried less and less often. Check the judge, and that their chats fit the context."
            yield Finding(
                "unscored", f"The latest rollouts were all unscored: {name_some(tasks)}. {advice}", tasks=tasks
            )
