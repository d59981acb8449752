"""Building the task graph, and how many of the true neighbours it finds in large pools.

python -m benchmarks.neighbors [--large]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import envsched_gym as eg
from benchmarks import pools
from benchmarks.measure import Row, cpu_seconds, print_rows

SAMPLE = 256
LARGE_SEARCHES = [
    (pools.declared, 100_000, 1, "within_env"),
    (pools.embedded, 100_000, 1_000, "cross_env"),
    (pools.embedded, 1_000_000, 1_000, "cross_env"),
    (pools.shapeless, 100_000, 1, "within_env"),
]


def rows(large=False):
    yield Row("load the bundled suite and build its graph", cpu_seconds(load))
    shapes = [(2_550, 51), (25_000, 1), (100_000, 1), (100_000, 1_000)]
    for tasks, envs in shapes if large else shapes[:1]:
        with tempfile.TemporaryDirectory() as folder:
            pools.write_table(Path(folder, "tasks.jsonl"), pools.profiles(tasks, envs))
            name = f"load a table of {tasks:,} tasks in {envs:,} envs and build its graph"
            yield Row(name, cpu_seconds(partial(load, folder)))
    for pool, tasks, envs, relation in LARGE_SEARCHES if large else ():
        yield from search(f"{relation}, {tasks:,} {pool.__name__} tasks in {envs:,} envs", pool(tasks, envs), relation)


def load(*paths):
    pools.find_neighbors(eg.Registry.load(*paths).task_graph())


def search(name, graph, relation):
    """The baseline compares a sample of tasks with all their candidates, and is scaled to the whole pool."""
    k, space, size = pools.NEIGHBORS[relation], graph.space(relation), len(graph.ids)
    sample, last_of_the_best = np.linspace(0, size - 1, SAMPLE).astype(int), []

    def exhaustive():
        for tasks in np.split(sample, 8):
            cosines = space.vectors[tasks] @ space.vectors.T
            cosines[(graph.env_index[tasks, None] == graph.env_index) != (relation == "within_env")] = -1
            cosines[np.arange(len(tasks)), tasks] = -1
            last_of_the_best.extend(np.partition(cosines, -k)[:, -k])

    baseline = cpu_seconds(exhaustive) * size / SAMPLE
    yield Row(f"{name}: search", cpu_seconds(lambda: graph.neighbors(relation, k)), baseline, against="every pair")
    found = graph.neighbors(relation, k)[1][sample] >= np.array(last_of_the_best)[:, None] - 1e-6
    yield Row(f"{name}: recall", 100 * found.mean(), unit="%")


if __name__ == "__main__":
    print_rows(rows(large="--large" in sys.argv))
