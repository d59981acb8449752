"""Rollouts, and the groups that they come back in."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from envsched_gym.scheduling.outcomes import Outcome
from envsched_gym.scheduling.picks import Pick

Data = TypeVar("Data")


@dataclass(frozen=True, slots=True, eq=False)
class Rollout:
    """A ticket for one episode of `pick.task`, started with `pick.seed`. Finish it or cancel it."""

    pick: Pick
    index: int
    """Its place in its group."""


@dataclass(frozen=True, slots=True)
class RolloutGroup(Generic[Data]):
    """The finished rollouts of one pick, in the order of issue. Cancelled ones are left out."""

    pick: Pick
    outcomes: list[Outcome | None]
    """Neither scaled nor clipped. None where the rollout is unscored."""
    episodes: list[Data]
    """What the caller kept of each rollout. A vector env keeps a `Transcript`."""

    @property
    def id(self) -> int:
        return self.pick.id

    @property
    def task(self) -> str:
        return self.pick.task

    @property
    def rewards(self) -> NDArray[np.float64]:
        """0 where the rollout is unscored."""
        return np.array([outcome.reward if outcome else 0.0 for outcome in self.outcomes])

    @property
    def scored(self) -> NDArray[np.bool_]:
        return np.array([outcome is not None for outcome in self.outcomes])

    @property
    def advantages(self) -> NDArray[np.float64]:
        """GRPO's: standardised over the scored rollouts. 0 for an unscored one, and in a flat group."""
        rewards, scored = self.rewards, self.scored
        counted = rewards[scored]
        if not counted.size or counted.min() == counted.max():
            return np.zeros_like(rewards)
        return np.where(scored, (rewards - counted.mean()) / (counted.std() + 1e-8), 0.0)
