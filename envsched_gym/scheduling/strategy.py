"""What a strategy is given, and what it gives back.

A strategy deals in task numbers, which are positions in `run.graph.ids`, and in rewards scaled to 0..1.
The scheduler does the rest: ids, validation, locking, logging and checkpoints.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envsched_gym.graph import TaskGraph
from envsched_gym.scheduling.history import History
from envsched_gym.scheduling.memory import Bools, Floats, Ints, Memory
from envsched_gym.scheduling.step import Step


@dataclass(frozen=True, slots=True)
class Run:
    """A strategy's live view of its scheduler. It may write to `memory` and draw from `rng`, nothing else."""

    graph: TaskGraph
    batch_size: int
    history: History
    memory: Memory
    rng: np.random.Generator
    """The only source of randomness that resumes exactly. Draw from it in `plan` and `observe` only."""
    weights: Floats
    """Per environment, the user's multiplier on its share of the picks; 1 unless set."""
    allowed: Bools
    """Per task: neither blocked nor in an environment of weight 0."""


@dataclass(frozen=True, slots=True)
class Plan:
    """The next picks, in the order in which they are handed out."""

    tasks: Ints | Sequence[int]
    reasons: str | Sequence[str]
    """One for all, or one per pick. The words before a colon name the kind: "coverage: never tried"."""
    mean: Floats | None = None
    """Predicted mean reward per pick. If left out, it and `variance` come from `History.estimate`."""
    variance: Floats | None = None


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a task's next group is expected to look like. Every array is in the pool's order."""

    ids: Sequence[str]
    mean: Floats
    variance: Floats
    details: Mapping[str, NDArray[Any]] = field(default_factory=dict)


class Strategy(ABC):
    """Decides which tasks to roll out. Only `plan` is required.

    Each scheduler works on its own shallow copy, so one object can configure many. Whatever must survive a
    checkpoint lives in `run.memory`; other attributes are settings, or caches that `start` can rebuild.
    """

    run: Run
    """Set by the scheduler before it calls any method."""

    def start(self) -> None:  # noqa: B027
        """Claim arrays from `run.memory`. After a load they come back with their saved contents."""

    @abstractmethod
    def plan(self, size: int) -> Plan:
        """Choose between 1 and `size` allowed tasks. `size` never exceeds the number that are allowed.

        Several plans may be made between two steps, and the end of a plan may never be issued. So count
        exposure from `run.history`, which knows what was really handed out.
        """

    def observe(self, step: Step) -> None:  # noqa: B027
        """Learn from a closed step, which `run.history` already includes. Empty steps are skipped."""

    def predict(self) -> Prediction:
        """Expectations for the whole pool. Must not change what is planned later."""
        ids = self.run.graph.ids
        return Prediction(ids, *self.run.history.estimate(np.arange(len(ids))))

    def demoted(self) -> Bools | None:
        """Per task, whether it is being held back as likely noise. `Scheduler.health` names these."""
        return None

    def explain(self, task: int) -> dict[str, Any]:
        """Plain values that say what is believed about a task, and why. Must not change later plans.

        Evidence lent by other tasks goes under "neighbors", as dicts with "task" (an id), "relation",
        "similarity" and "weight".
        """
        return {}
