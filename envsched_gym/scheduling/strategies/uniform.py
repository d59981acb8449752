"""The baseline: shuffled epochs."""

from dataclasses import dataclass

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Ints
from envsched_gym.scheduling.strategy import Plan, Strategy


@dataclass
class Uniform(Strategy):
    """Every task once per epoch, in a new order each time.

    With weights, a task joins an epoch with a chance of its environment's weight over the greatest weight.
    """

    def start(self) -> None:
        # A task is due while its picks are below its quota, so a dropped plan loses nobody their turn.
        self._quota = self.run.memory.per_task("quota", 0)

    def plan(self, size: int) -> Plan:
        tasks = self._draw(size, taken=np.empty(0, np.int64))
        if len(tasks) < size:
            self._begin_epoch()
            tasks = np.concatenate([tasks, self._draw(size - len(tasks), taken=tasks)])
        return Plan(tasks, "uniform: its turn in this epoch")

    def _draw(self, size: int, taken: Ints) -> Ints:
        is_due = self.run.allowed & (self.run.history.picks < self._quota)
        is_due[taken] = False
        due = np.flatnonzero(is_due)
        return self.run.rng.choice(due, min(size, len(due)), replace=False)

    def _begin_epoch(self) -> None:
        run = self.run
        weights = run.weights[run.graph.env_index] * run.allowed
        joins = run.rng.random(len(weights)) * weights.max() < weights
        self._quota[:] = np.maximum(self._quota, run.history.picks) + joins
