"""What the policy would really score on each task: knowledge that only an oracle has."""

import numpy as np

from envsched_gym.scheduling import Strategy
from envsched_gym.scheduling.memory import Bools, Floats, Ints
from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.episodes import Likelihood, follow, sample
from envsched_gym.training.learner.policy import Weights

SEARCH_EVERY = 16


class Truth:
    """Adds up the exact probabilities of all the rewarded episodes that it knows, under the live weights.

    It knows each reference solution, and looks for other ways with a free rollout of every task at every
    `SEARCH_EVERY`-th call. So the mean is a lower bound, short only by the ways not yet met.
    """

    def __init__(self, course: Course, tasks: Ints, weights: Weights, noisy: Bools, rng: np.random.Generator) -> None:
        self._course, self._tasks, self._weights, self._rng = course, tasks, weights, rng
        self._noisy = noisy
        self._known = dict.fromkeys(course.solutions[task] for task in tasks)
        self._calls = 0

    def __call__(self) -> tuple[Floats, Floats]:
        """The mean and variance of the reward, in the pool's order. A noisy verifier teaches nothing: 0."""
        if self._calls % SEARCH_EVERY == 0:
            self._search()
        self._calls += 1
        known, chances = self._episodes, self._likelihood.per_episode(self._weights)
        mean, square = (np.bincount(known.tasks, chances * known.rewards**power, len(self._noisy)) for power in (1, 2))
        return mean[self._tasks], np.where(self._noisy, 0, square - mean**2).clip(0)[self._tasks]

    def _search(self) -> None:
        trie = self._course.trie
        probes = sample(trie, self._weights, self._tasks, self._rng)
        self._known |= dict.fromkeys(probes.paths(np.flatnonzero(probes.rewards)))
        self._episodes = follow(trie, list(self._known))
        self._likelihood = Likelihood(trie, self._episodes, self._episodes.rewards)


class Informed(Strategy):
    """A strategy to which the built-in learner gives `truth`, free of charge."""

    truth: Truth
