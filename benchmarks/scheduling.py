"""The scheduling step: pick 64 tasks and report their groups. And the checkpoint of such a run.

python -m benchmarks.scheduling [--large]
"""

import resource
import sys
import tempfile
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

import envsched_gym as eg
from benchmarks import pools
from benchmarks.measure import Row, cpu_seconds, print_rows

STRATEGIES = ("envsched+", "envsched", "basic")
BATCH = 64


class Case(NamedTuple):
    pool: str
    tasks: int
    envs: int
    steps: int = 40
    group_size: int = 8


SMALL = [
    Case("declared", 2_550, 51),
    Case("declared", 2_550, 51, steps=1_000),
    Case("declared", 2_550, 1),
    Case("declared", 2_550, 51, group_size=1),
]
LARGE = [
    Case("declared", 100_000, 1),
    Case("declared", 100_000, 1_000),
    Case("embedded", 100_000, 51),
    Case("embedded", 1_000_000, 1),
    Case("embedded", 1_000_000, 1_000),
]


def rows(large=False):
    for case in SMALL:
        yield from measure(case)
    for case in LARGE if large else ():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:  # so that the peak memory is this case's
            yield from process.submit(measure, case).result()


def measure(case):
    """The graph is built beforehand, since `benchmarks.neighbors` times that."""
    graph, found = getattr(pools, case.pool)(case.tasks, case.envs), []
    pools.find_neighbors(graph)
    label = f"{case.tasks:,} {case.pool} tasks in {case.envs:,} envs, groups of {case.group_size}"
    bookkeeping = median(play(eg.Scheduler(graph, "uniform", BATCH), case)[-10:])
    for strategy in STRATEGIES:
        scheduler = eg.Scheduler(graph, strategy, BATCH)
        seconds = play(scheduler, case)
        name = f"{strategy}, {label}"
        found.append(Row(f"{name}: step {case.steps:,}", median(seconds[-10:]), bookkeeping, against="uniform"))
        if case in LARGE:
            found.append(Row(f"{name}: slowest step, cold start included", max(seconds)))
        if case.tasks == 100_000 and case.envs == 1_000:
            found += checkpoint(name, scheduler)
    if case in LARGE:
        found.append(Row(f"{label}: peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, unit="GB"))
    return found


def play(scheduler, case):
    """The time of each step, on tasks whose success rates lean towards 0 and 1."""
    rng = np.random.default_rng(0)
    success = rng.beta(0.6, 0.6, 4096)

    def step():
        for pick, draws in zip(scheduler.sample(), rng.random((BATCH, case.group_size)), strict=True):
            scheduler.report(pick, draws < success[zlib.crc32(pick.task.encode()) % len(success)])

    with warnings.catch_warnings(action="ignore", category=eg.HealthWarning):
        return [cpu_seconds(step) for _ in range(case.steps)]


def checkpoint(name, scheduler):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoint")
        return [
            Row(f"{name}: save", cpu_seconds(lambda: scheduler.save(path))),
            Row(f"{name}: load and pick", cpu_seconds(lambda: eg.Scheduler.load(path, scheduler.graph).sample())),
        ]


if __name__ == "__main__":
    print_rows(rows(large="--large" in sys.argv))
