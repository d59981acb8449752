"""Held-out success: the share of episodes that get full reward. Nothing learns from them."""

from dataclasses import dataclass

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.playouts import greedy, sample
from envsched_gym.training.learner.policy import Weights


@dataclass(frozen=True)
class HeldOutSuccess:
    success: float
    tasks: int
    by_env: dict[str, float]


def sampled_score(
    course: Course, weights: Weights, tasks: Ints, episodes: int, rng: np.random.Generator
) -> HeldOutSuccess:
    """Play every task equally often, about `episodes` times in all, as in training."""
    repeats = max(1, round(episodes / len(tasks)))
    return _score(course, tasks, sample(course.trie, weights, tasks.repeat(repeats), rng).rewards)


def greedy_score(course: Course, weights: Weights, tasks: Ints) -> HeldOutSuccess:
    """For unseen templates and environments, where the policy is so unsure that sampling only wanders."""
    return _score(course, tasks, greedy(course.trie, weights, tasks).rewards)


def _score(course: Course, tasks: Ints, rewards: Floats) -> HeldOutSuccess:
    success = (rewards >= 1).reshape(len(tasks), -1).mean(axis=1)
    envs = np.array([course.tasks[task].env for task in tasks])
    by_env = {str(env): float(success[envs == env].mean()) for env in dict.fromkeys(envs)}
    return HeldOutSuccess(float(success.mean()), len(tasks), by_env)
