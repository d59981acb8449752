"""Held-out success: the share of sampled episodes that get full reward."""

from dataclasses import dataclass

import numpy as np

from envsched_gym.scheduling.memory import Floats, Ints
from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.episodes import sample


@dataclass(frozen=True)
class Score:
    success: float
    tasks: int
    by_env: dict[str, float]


def evaluate(course: Course, weights: Floats, tasks: Ints, episodes: int, rng: np.random.Generator) -> Score:
    """Play every task equally often, about `episodes` times in all. Nothing learns from it."""
    repeats = max(1, round(episodes / len(tasks)))
    rewards = sample(course.trie, weights, tasks.repeat(repeats), rng).rewards
    success = (rewards >= 1).reshape(-1, repeats).mean(axis=1)
    envs = np.array([course.tasks[task].env for task in tasks])
    by_env = {str(env): float(success[envs == env].mean()) for env in dict.fromkeys(envs)}
    return Score(float(success.mean()), len(tasks), by_env)
