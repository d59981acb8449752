"""Counts and running averages that every strategy can read."""

from collections import deque

import numpy as np

from envsched_gym.graph import TaskGraph
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints, SavedArrays
from envsched_gym.scheduling.state.step import Step

KEPT_BATCHES = 128
TASK_RATE = 0.3
ENV_RATE = 0.05


class RunningStats:
    """Arrays per task, unless named `env_`. Picks count once issued, results when their step closes."""

    def __init__(self, graph: TaskGraph, memory: SavedArrays) -> None:
        self._env_index = graph.env_index
        self.step = 0
        """The number of closed steps, which is also the index of the open one."""
        self.batches: deque[list[int]] = deque(maxlen=KEPT_BATCHES)
        """The tasks issued from each of the latest plans and recorded steps, oldest first."""
        self.picks: Ints = memory.per_task("picks", 0)
        """Times issued, whether reported, pending or cancelled."""
        self.env_picks: Ints = memory.per_env("picks", 0)
        self.pending: Ints = np.zeros(len(graph.ids), np.int64)
        """Picks that are out and not yet reported."""
        self.groups: Ints = memory.per_task("groups", 0)
        self.env_groups: Ints = memory.per_env("groups", 0)
        self.rollouts: Ints = memory.per_task("rollouts", 0)
        self.last_step: Ints = memory.per_task("last_step", -1)
        """The step of the latest group, or -1."""
        self.last_mean: Floats = memory.per_task("last_mean")
        self.mixed_streak: Ints = memory.per_task("mixed_streak", 0)
        """How many of the latest groups in a row had rewards that differ."""
        self.mean: Floats = memory.per_task("mean")
        """Moving average of the groups' mean rewards; 0 before the first."""
        self.variance: Floats = memory.per_task("variance")
        self.env_mean: Floats = memory.per_env("mean", 0.5)
        self.env_variance: Floats = memory.per_env("variance", 0.125)

    def estimate(self, tasks: Ints) -> tuple[Floats, Floats]:
        """A plain guess at the next mean and variance: own averages, shrunk towards the environment's."""
        envs, groups = self._env_index[tasks], self.groups[tasks]
        own = groups / (groups + 0.5)
        return (
            own * self.mean[tasks] + (1 - own) * self.env_mean[envs],
            own * self.variance[tasks] + (1 - own) * self.env_variance[envs],
        )

    def count_pick(self, task: int) -> None:
        self.picks[task] += 1
        self.env_picks[self._env_index[task]] += 1
        self.batches[-1].append(task)

    def count_step(self, step: Step) -> None:
        np.add.at(self.rollouts, step.tasks, step.sizes)
        self.last_step[step.tasks] = step.index
        self.last_mean[step.tasks] = step.mean
        np.add.at(self.mixed_streak, step.tasks, 1)
        self.mixed_streak[step.tasks[~step.mixed]] = 0
        _blend(step, step.tasks, self.groups, self.mean, self.variance, TASK_RATE)
        _blend(step, self._env_index[step.tasks], self.env_groups, self.env_mean, self.env_variance, ENV_RATE)


def _blend(step: Step, owners: Ints, counts: Ints, mean: Floats, variance: Floats, rate: float) -> None:
    """Move the owners' averages towards their new groups: a plain mean at first, then `rate` per group."""
    unique, inverse, new = np.unique(owners, return_inverse=True, return_counts=True)
    counts[unique] += new
    share = np.maximum(new / counts[unique], 1 - (1 - rate) ** new)
    for average, values in (mean, step.mean), (variance, step.variance):
        average[unique] += share * (np.bincount(inverse, values) / new - average[unique])
