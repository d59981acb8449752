"""Results as strategies see them: the groups of one closed step, in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Bools, Floats, Ints


class ScoredGroup(NamedTuple):
    """The scored rollouts of one pick, with rewards scaled to 0..1. Never empty."""

    task: int
    rewards: list[float]
    verified: list[bool]


@dataclass(frozen=True, slots=True)
class Step:
    """One entry per group, in the order of reporting. A task may have several groups."""

    index: int
    tasks: Ints
    sizes: Ints
    mean: Floats
    variance: Floats
    """Population variance of all the group's rewards."""
    verified_variance: Floats
    """Variance of the rewards that reached the verifier, times their share of the group."""
    mixed: Bools
    """Whether the rewards differ, so that the group has a gradient."""
    rewards: Floats
    """All groups' rewards end to end. `np.add.reduceat(x, step.starts)` sums `x` per group."""
    starts: Ints

    @classmethod
    def of(cls, index: int, groups: Sequence[ScoredGroup]) -> Self:
        tasks, reward_lists, verified_lists = zip(*groups, strict=True)
        sizes = np.fromiter(map(len, reward_lists), np.int64)
        starts = sizes.cumsum() - sizes
        rewards = np.fromiter(chain.from_iterable(reward_lists), np.float64)
        verified = np.fromiter(chain.from_iterable(verified_lists), np.float64)

        def total(values: Floats) -> Floats:
            return np.add.reduceat(values, starts)

        mean = total(rewards) / sizes
        verified_mean = total(verified * rewards) / np.maximum(total(verified), 1)
        mixed = np.maximum.reduceat(rewards, starts) > np.minimum.reduceat(rewards, starts)
        variance = mixed * total((rewards - mean.repeat(sizes)) ** 2) / sizes
        verified_variance = mixed * total(verified * (rewards - verified_mean.repeat(sizes)) ** 2) / sizes
        return cls(index, np.array(tasks), sizes, mean, variance, verified_variance, mixed, rewards, starts)
