"""The scheduling step: pick 64 tasks and report their groups."""

import resource
import warnings
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import NamedTuple

import numpy as np

import envsched_gym as eg
from benchmarks import pools
from benchmarks.measure import Row, cpu_seconds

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
    Case("embedded", 1_000_000, 1_000),
]


def rows(large: bool) -> Iterator[Row]:
    for case in SMALL:
        yield from measure(case)
    for case in LARGE if large else ():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:  # so that the peak memory is this case's
            yield from process.submit(measure, case).result()


def measure(case: Case) -> list[Row]:
    graph = getattr(pools, case.pool)(case.tasks, case.envs)
    label = f"{case.tasks:,} {case.pool} tasks in {case.envs:,} envs, groups of {case.group_size}"
    found = [Row(f"{label}: features and neighbours, once", cpu_seconds(lambda: pools.find_neighbors(graph)))]
    bookkeeping = median(play(eg.Scheduler(graph, "uniform", BATCH), case)[-10:])
    for strategy in STRATEGIES:
        scheduler = eg.Scheduler(graph, strategy, BATCH)
        seconds = play(scheduler, case)
        name = f"{strategy}, {label}"
        found.append(Row(f"{name}: step {case.steps:,}", median(seconds[-10:]), bookkeeping, against="uniform"))
        if case in LARGE:
            found.append(Row(f"{name}: slowest step, cold start included", max(seconds)))
    if case in LARGE:
        found.append(Row(f"{label}: peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, unit="GB"))
    return found


def play(scheduler: eg.Scheduler, case: Case) -> list[float]:
    """The time of each step, on tasks whose success rates lean towards 0 and 1."""
    rng = np.random.default_rng(0)
    success = rng.beta(0.6, 0.6, 4096)

    def step() -> None:
        for pick, draws in zip(scheduler.sample(), rng.random((BATCH, case.group_size)), strict=True):
            scheduler.report(pick, draws < success[zlib.crc32(pick.task.encode()) % len(success)])

    with warnings.catch_warnings(action="ignore", category=eg.HealthWarning):
        return [cpu_seconds(step) for _ in range(case.steps)]
