"""Asks a strategy for a plan, and holds it to its contract."""

from typing import NamedTuple

import numpy as np

from envsched_gym.errors import UsageError
from envsched_gym.scheduling.memory import Bools, Ints
from envsched_gym.scheduling.strategy import Plan, Strategy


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
