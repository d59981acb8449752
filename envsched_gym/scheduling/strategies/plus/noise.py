"""Holds back tasks that stay mixed without progress, since a coin toss has more variance than any real task."""

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Bools, Floats, Ints, SavedArrays
from envsched_gym.scheduling.state.step import Step
from envsched_gym.scheduling.strategies.plus.record import Labels

PROGRESS = 0.2
"""A rise of this much in a task's usual mean reward clears it."""
LONE_KEPT, LONE_CHURN = 0.99, 0.1
"""A lone rollout cannot show a flat group, so its churn fades."""


class NoiseGuard:
    """Adds up each task's churn: 1 for an evenly split group, and 0.2 for one success in eight."""

    def __init__(self, memory: SavedArrays, tolerance: float) -> None:
        self._tolerance = tolerance or np.inf
        self._churn: Floats = memory.per_task("churn")
        self._mark: Floats = memory.per_task("mark")
        """The usual mean when the churn began."""

    def add(self, step: Step, labels: Labels, usual_mean: Floats) -> None:
        tasks, churn = step.tasks, self._churn[step.tasks]
        self._mark[tasks] = mark = np.where(churn > 0, self._mark[tasks], usual_mean)
        lone = LONE_KEPT * churn + LONE_CHURN * labels.signal
        grouped = (labels.signal > 0.5) * (churn + labels.spread**2)
        self._churn[tasks] = (usual_mean - mark < PROGRESS) * np.where(step.sizes == 1, lone, grouped)

    def trust(self, tasks: Ints) -> Floats:
        """A factor on the tasks' worth, from 1 down towards 0."""
        return 1 / (1 + (self._churn[tasks] / self._tolerance) ** 5)

    def demoted(self) -> Bools:
        return self._churn > 3 * self._tolerance
