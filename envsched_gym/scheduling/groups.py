"""The groups that rollouts come back in, and the rule behind `group_size="auto"`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from envsched_gym.core import Outcome
from envsched_gym.scheduling.outcomes import is_flat
from envsched_gym.scheduling.state.open_picks import Pick

Data = TypeVar("Data")


@dataclass(frozen=True, slots=True)
class RolloutGroup(Generic[Data]):
    """The finished rollouts of one pick, in the order of issue. Cancelled ones are left out."""

    pick: Pick
    outcomes: list[Outcome | None]
    """Neither scaled nor clipped. None where the rollout is unscored."""
    episodes: list[Data]
    """What the caller kept of each rollout. Every driver of episodes keeps its `Transcript`."""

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
        """GRPO's: standardised over the scored rollouts. 0 for an unscored one, and in a flat group.

        A rollout that guessed a key gets no more than 0.
        """
        rewards, scored = self.rewards, self.scored
        counted = rewards[scored]
        if not counted.size or is_flat(counted.min(), counted.max()):
            return np.zeros_like(rewards)
        ceilings = [0.0 if outcome and outcome.guessed else np.inf for outcome in self.outcomes]
        return np.where(scored, np.minimum((rewards - counted.mean()) / (counted.std() + 1e-8), ceilings), 0.0)


WAVE = 4
LARGEST = 8


def more_rollouts(rewards: Sequence[float | None]) -> int:
    """How many more rollouts a group gets, given its rewards so far (0 to 1, or None if unscored).

    It is asked with no rewards for the first wave, and again whenever a wave is back. 0 closes the group.
    A mixed group already has its gradient, and one with full marks has little to teach. Only a group that is
    flat below full marks goes on, since a rare success is what a hard task is learnt from.
    """
    if not rewards:
        return WAVE
    scored = {reward for reward in rewards if reward is not None}
    is_stuck = scored and is_flat(min(scored), max(scored)) and not is_flat(max(scored), 1)
    return WAVE if is_stuck and len(rewards) < LARGEST else 0
