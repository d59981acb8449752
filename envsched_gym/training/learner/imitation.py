"""The learner's start, which stands in for an LLM's pretraining."""

from collections import Counter

import numpy as np

from envsched_gym.scheduling.memory import Floats, Ints
from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.episodes import Likelihood, follow
from envsched_gym.training.learner.policy import FEATURES, Adagrad

EPOCHS = 20
RATE = 0.2


def imitate(course: Course, tasks: Ints, per_template: float, rng: np.random.Generator) -> Floats:
    """Weights fitted to the solutions of a few of `tasks`. No template gets a second before all have one."""
    shuffled = rng.permutation(tasks).tolist()
    counts: Counter[str] = Counter()
    turns = {}
    for task in shuffled:
        counts[template := course.tasks[task].template] += 1
        turns[task] = counts[template]
    weights = np.zeros(FEATURES)
    if shown := sorted(shuffled, key=turns.__getitem__)[: round(per_template * len(counts))]:
        episodes = follow(course.trie, [course.solutions[task] for task in shown])
        likelihood = Likelihood(course.trie, episodes, np.ones(len(shown)))
        optimiser = Adagrad(weights, RATE)
        for _ in range(EPOCHS):
            optimiser.step(*likelihood.gradient(weights))
    return weights
