"""A small pool and a deterministic world, shared by the scheduler's tests."""

import zlib

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.scheduling import STRATEGIES, Plan


class Homemade(eg.Strategy):
    """A user's own strategy, with state of every kind and with randomness."""

    def start(self):
        self.score = self.run.memory.per_task("score", 1.0)
        self.steps = self.run.memory.shared("steps", 0)

    def observe(self, step):
        self.score[step.tasks] = step.variance
        self.steps += 1

    def plan(self, size):
        tasks = np.flatnonzero(self.run.allowed)
        weights = self.run.weights[self.run.graph.env_index[tasks]]
        keys = (self.score[tasks] + 0.5) * weights * self.run.rng.random(len(tasks))
        return Plan(tasks[np.argsort(-keys)[:size]], f"own: after {self.steps} steps")


every_built_in = pytest.mark.parametrize("strategy", list(STRATEGIES))
every_strategy = pytest.mark.parametrize("strategy", [*STRATEGIES, pytest.param(Homemade(), id="own")])
quietly = pytest.mark.filterwarnings("ignore::envsched_gym.scheduling.HealthWarning")


def make_graph(envs="abcd", tasks=10, reverse=False):
    """Task "a/3" has the same vectors in every graph that holds it."""
    ids = [f"{env}/{number}" for env in envs for number in range(tasks)][:: -1 if reverse else 1]
    vectors = np.array([np.random.default_rng(zlib.crc32(task.encode())).random(12) for task in ids])
    return eg.TaskGraph.from_vectors(ids, [env_of(task) for task in ids], vectors[:, :6], vectors[:, 6:])


def env_of(task):
    return task.partition("/")[0]


def rewards_of(pick, size=4):
    """Depends on the pick alone. Tasks range from never passing to always passing."""
    success = zlib.crc32(pick.task.encode()) % 5 / 4
    return (np.random.default_rng(pick.seed).random(size) < success).astype(float).tolist()


def play(scheduler, count, world=rewards_of):
    """Sample and report `count` picks, one at a time."""
    picks = []
    for _ in range(count):
        picks += scheduler.sample(1)
        scheduler.report(picks[-1], world(picks[-1]))
    return picks


def histories(scheduler):
    return {task: scheduler.history(task) for task in scheduler.ids}


def own(strategy):
    """The keyword that loading needs for a user's strategy."""
    return {} if isinstance(strategy, str) else {"strategy": strategy}
