"""What the policy really scores on a task at this moment: knowledge that only an oracle has."""

from dataclasses import dataclass

import numpy as np

from envsched_gym.scheduling import Strategy
from envsched_gym.scheduling.state.saved_arrays import Bools, Floats, Ints
from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.playouts import sample
from envsched_gym.training.learner.policy import Weights


@dataclass(frozen=True)
class Truth:
    """Measures the live policy with rollouts that are not charged, and from which it does not learn."""

    course: Course
    pool: Ints
    weights: Weights
    noisy: Bools
    rng: np.random.Generator

    def __call__(self, tasks: Ints, rollouts: int = 8) -> tuple[Floats, Floats]:
        """Mean and variance of the true reward, for positions in the pool. A noisy task teaches nothing: 0."""
        tasks = self.pool[tasks]
        episodes = sample(self.course.trie, self.weights, tasks.repeat(rollouts), self.rng)
        rewards = episodes.rewards.reshape(-1, rollouts)
        return rewards.mean(axis=1), np.where(self.noisy[tasks], 0, rewards.var(axis=1))


class Informed(Strategy):
    """A strategy to which the built-in learner gives `truth`."""

    truth: Truth
