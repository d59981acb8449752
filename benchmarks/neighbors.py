"""The neighbour search in large pools, and how many of the true neighbours it finds."""

from collections.abc import Iterator

import numpy as np

import envsched_gym as eg
from benchmarks import pools
from benchmarks.measure import Row, cpu_seconds

SAMPLE = 256
SEARCHES = [(pools.declared, 25_000, 1, "within_env")]
LARGE_SEARCHES = [
    (pools.declared, 100_000, 1, "within_env"),
    (pools.embedded, 100_000, 1_000, "cross_env"),
    (pools.embedded, 1_000_000, 1_000, "cross_env"),
    (pools.shapeless, 100_000, 1, "within_env"),
]


def rows(large: bool) -> Iterator[Row]:
    for pool, tasks, envs, relation in SEARCHES + LARGE_SEARCHES * large:
        name = f"{tasks:,} {pool.__name__} tasks in {envs:,} envs, {relation}"
        yield from search(name, pool(tasks, envs), relation)


def search(name: str, graph: eg.TaskGraph, relation: str) -> Iterator[Row]:
    """The baseline compares a sample of tasks with all their candidates, and is scaled to the whole pool."""
    k, space, size = pools.NEIGHBORS[relation], graph.space(relation), len(graph.ids)
    sample, last_of_the_best = np.linspace(0, size - 1, SAMPLE).astype(int), []

    def exhaustive() -> None:
        for tasks in np.split(sample, 8):
            cosines = space.vectors[tasks] @ space.vectors.T
            cosines[(graph.env_index[tasks, None] == graph.env_index) != (relation == "within_env")] = -1
            cosines[np.arange(len(tasks)), tasks] = -1
            last_of_the_best.extend(np.partition(cosines, -k)[:, -k])

    baseline = cpu_seconds(exhaustive) * size / SAMPLE
    yield Row(f"{name}: search", cpu_seconds(lambda: graph.neighbors(relation, k)), baseline, against="every pair")
    found = graph.neighbors(relation, k)[1][sample] >= np.array(last_of_the_best)[:, None] - 1e-6
    yield Row(f"{name}: recall", 100 * found.mean(), unit="%")
