"""Picks, from the plan to the report."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pick:
    """A request for one group of rollouts. Close it with `Scheduler.report` or `Scheduler.cancel`."""

    id: int
    """Unique within the run. It works in the pick's place, in other processes and after a load."""
    task: str
    env: str
    reason: str
    seed: int
    """For `env.reset`, so that the rollouts of the group share a start."""
    predicted_mean: float
    predicted_variance: float
