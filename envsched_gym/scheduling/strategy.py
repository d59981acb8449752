"""What a strategy is given, and what it gives back.

A strategy deals in task numbers, which are positions in `run.graph.ids`, and in rewards scaled to 0..1.
The scheduler does the rest: ids, validation, locking, logging and checkpoints.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from envsched_gym.errors import UsageError
from envsched_gym.graph import TaskGraph
from envsched_gym.scheduling.state.running_stats import RunningStats
from envsched_gym.scheduling.state.saved_arrays import Bools, Floats, Ints, SavedArrays
from envsched_gym.scheduling.state.step import Step


@dataclass(frozen=True, slots=True)
class Run:
    """A strategy's live view of its scheduler. It may write to `memory` and draw from `rng`, nothing else."""

    graph: TaskGraph
    batch_size: int
    history: RunningStats
    memory: SavedArrays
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
    """Predicted mean reward per pick. If left out, it and `variance` come from `RunningStats.estimate`."""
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


class Planned(NamedTuple):
    task: int
    reason: str
    mean: float
    variance: float


def make_plan(strategy: Strategy) -> list[Planned]:
    run, culprit = strategy.run, f"{type(strategy).__name__}.plan"
    size = min(run.batch_size, int(np.count_nonzero(run.allowed)))
    if not size:
        raise UsageError("Every task is blocked, so there is nothing to pick. See scheduler.health().")
    plan = strategy.plan(size)
    if not isinstance(plan, Plan):
        raise UsageError(f"{culprit} must return Plan(tasks, reasons), not a {type(plan).__name__}.")
    tasks = _checked_tasks(culprit, np.asarray(plan.tasks), size, run.allowed)
    reasons = [plan.reasons] * len(tasks) if isinstance(plan.reasons, str) else list(plan.reasons)
    if len(reasons) != len(tasks) or not all(reason and isinstance(reason, str) for reason in reasons):
        raise UsageError(f"{culprit} must give one reason for all its picks, or one for each.")
    columns = []
    for given, estimate in zip((plan.mean, plan.variance), run.history.estimate(tasks), strict=True):
        column = estimate if given is None else np.asarray(given, float)
        if column.shape != tasks.shape or not np.isfinite(column).all():
            raise UsageError(f"{culprit} must predict one finite mean and variance per pick, or none.")
        columns.append(column.tolist())
    return list(map(Planned, tasks.tolist(), map(str, reasons), *columns))


def _checked_tasks(culprit: str, tasks: Ints, size: int, allowed: Bools) -> Ints:
    if tasks.ndim != 1 or not 1 <= len(tasks) <= size:
        raise UsageError(f"{culprit} must choose between 1 and {size} tasks, but chose {tasks.size}.")
    if tasks.dtype.kind not in "iu" or tasks.min() < 0 or tasks.max() >= len(allowed):
        raise UsageError(f"{culprit} must choose positions in run.graph.ids, but chose {tasks[:5].tolist()}.")
    if not allowed[tasks].all():
        barred = tasks[~allowed[tasks]][0]
        raise UsageError(f"{culprit} chose task {barred}, which is barred. Choose only where run.allowed.")
    return tasks
