"""What each task's own groups have shown."""

from typing import NamedTuple

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Floats, Ints, SavedArrays
from envsched_gym.scheduling.state.step import Step

STATES = UNSEEN, FAILED, PASSED, MIXED = range(4)
FULL_SIGNAL = 7 / 64
"""The variance of one success in eight. A group with as much counts as wholly mixed."""
AVERAGE_RATE = 0.35
LONG_AGO = -(10**9)


class Labels(NamedTuple):
    """What is forecast about a group, each from 0 to 1."""

    signal: Floats
    """How much its rewards differ: 0 if they are flat, 1 if they are plainly mixed."""
    mean: Floats
    spread: Floats
    """Four times the variance of its rewards."""


class Record:
    """Per task: the state in which its latest group left it, and a summary of the ones before."""

    FEATURES = 6

    def __init__(self, memory: SavedArrays) -> None:
        self.state: Ints = memory.per_task("state", UNSEEN)
        self.step: Ints = memory.per_task("step", LONG_AGO)
        self.effort: Floats = memory.per_task("effort", 1.0)
        """Of the latest group: 1 for eight rollouts or more, down to a third for one."""
        self._streak: Ints = memory.per_task("streak", 1)
        self._latest: Floats = memory.per_task("latest", 0.0, (3,))
        self._average: Floats = memory.per_task("average", 0.0, (2,))

    def labels(self, step: Step, expected_mean: Floats) -> Labels:
        """A lone rollout has no variance, so it is compared with the task's previous result or its forecast."""
        is_new = self.state[step.tasks] == UNSEEN
        change = np.abs(step.mean - np.where(is_new, expected_mean, self._latest[step.tasks, 1]))
        is_lone = step.sizes == 1
        signal = np.where(is_lone, change, np.sqrt(np.minimum(step.variance / FULL_SIGNAL, 1)))
        spread = np.where(is_lone, change**2 * np.where(is_new, 4, 2), 4 * step.variance)
        return Labels(signal, step.mean, spread)

    def add(self, step: Step, labels: Labels) -> None:
        tasks, latest = step.tasks, np.column_stack(labels)
        before = self.state[tasks]
        is_new = before == UNSEEN
        is_mixed = (labels.signal > 0.5) & ~(is_new & (step.sizes == 1))
        state = np.where(is_mixed, MIXED, np.where(labels.mean > 0.5, PASSED, FAILED))
        self._streak[tasks] = np.where(state == before, self._streak[tasks] + 1, 1)
        rate = np.where(is_new, 1, AVERAGE_RATE)[:, None]
        self._average[tasks] += rate * (latest[:, :2] - self._average[tasks])
        self.effort[tasks] = np.sqrt(np.minimum(step.sizes / 8, 1))
        self.state[tasks], self.step[tasks], self._latest[tasks] = state, step.index, latest

    def failures(self, tasks: Ints) -> Floats:
        """Failed groups in a row, of which small ones count for less."""
        return np.where(self.state[tasks] == FAILED, self._streak[tasks] * self.effort[tasks], 0)

    def usual_mean(self, tasks: Ints) -> Floats:
        return self._average.take(tasks, 0)[:, 1]

    def features(self, tasks: Ints, now: int, epoch: float) -> list[Floats]:
        """Columns of about unit scale, all 0 for a task that is unseen. `epoch` is the pool's size in steps."""
        state = self.state.take(tasks)
        signal, mean, spread = self._latest.take(tasks, 0).T
        usual_signal, usual_mean = self._average.take(tasks, 0).T
        return [
            (state != UNSEEN) * np.log((now - self.step.take(tasks) + 1) / (epoch / 5 + 1)),
            np.log(self._streak.take(tasks)),
            4 * (mean - np.array([0, 0, 1, 0.5]).take(state)),
            2 * (spread - 0.7 * (state == MIXED)),
            3 * (usual_mean - mean),
            2 * (usual_signal - signal),
        ]
