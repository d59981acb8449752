"""Pools and training loops for the tests of envsched+."""

from collections import Counter

import numpy as np
import pytest

import envsched_gym as eg

MIXED = [1, 0, 0, 0, 0, 0, 0, 0]
FAILED, PASSED = [0] * 8, [1] * 8
quietly = pytest.mark.filterwarnings("ignore::envsched_gym.scheduling.HealthWarning")


def make_graph(within=None, cross=None, template=None, **sizes):
    """Environments of the given sizes. A relation is noise, or joins the tasks for which its function agrees."""
    numbers = np.concatenate([np.arange(size) for size in sizes.values()])
    envs = [env for env, size in sizes.items() for _ in range(size)]
    ids = [f"{env}/{number}" for env, number in zip(envs, numbers, strict=True)]
    noise = np.random.default_rng(0).random((2, len(ids), 8))
    vectors = [
        each if kind is None else each + 10 * np.eye(8)[kind(numbers)]
        for kind, each in zip((within, cross), noise, strict=True)
    ]
    return eg.TaskGraph.from_vectors(ids, envs, *vectors, None if template is None else template(numbers))


def number_of(pick):
    return int(pick.task.partition("/")[2])


def train(scheduler, world, picks, slots=None):
    """Keep sampling `slots` picks and reporting `world(pick)` for each, until there have been `picks`."""
    made = []
    while len(made) < picks:
        batch = scheduler.sample(slots)
        for pick in batch:
            scheduler.report(pick, world(pick))
        made += batch
    return made


def env_shares(picks):
    return Counter({env: count / len(picks) for env, count in Counter(pick.env for pick in picks).items()})
