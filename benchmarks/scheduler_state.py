"""What it costs to keep a run: the scheduler's bookkeeping, its log, its checkpoints and its report."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import envsched_gym as eg
from benchmarks.measure import Row, cpu_seconds
from benchmarks.pools import embedded
from envsched_gym.report import write_report
from envsched_gym.scheduling import STRATEGIES

BATCH, GROUP, GROUPS_PER_TASK = 512, 8, 4


def rows(large: bool) -> Iterator[Row]:
    tasks = 100_000 if large else 2_550
    graph, rng = embedded(tasks, 51), np.random.default_rng(0)
    rewards = (rng.random((tasks, GROUP)) < rng.random((tasks, 1))).astype(float).tolist()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore", category=eg.HealthWarning):
        logged, plain = (pick_rate(graph, rewards, log_dir) for log_dir in (folder, None))
        yield Row(f"Sample and report with a run log, uniform, {tasks:,} tasks", logged, plain, "picks/s", "no log")
        yield Row(f"Write the report, {tasks:,} tasks", cpu_seconds(partial(write_report, folder)))
        for strategy in STRATEGIES:
            yield from checkpoint_rows(graph, rewards, strategy, Path(folder, "checkpoint"))


def pick_rate(graph: eg.TaskGraph, rewards: list[list[float]], log_dir: str | None) -> float:
    scheduler = eg.Scheduler(graph, "uniform", BATCH, log_dir=log_dir)

    def play() -> None:
        for first in range(0, len(rewards), BATCH):
            batch = rewards[first : first + BATCH]
            for pick, group in zip(scheduler.sample(len(batch)), batch, strict=True):
                scheduler.report(pick, group)

    return len(rewards) / cpu_seconds(play)


def checkpoint_rows(graph: eg.TaskGraph, rewards: list[list[float]], strategy: str, path: Path) -> Iterator[Row]:
    scheduler = eg.Scheduler(graph, strategy, BATCH)
    for _ in range(GROUPS_PER_TASK):
        scheduler.record(dict(zip(graph.ids, rewards, strict=True)))
    what = f"{strategy}, {len(graph.ids):,} tasks with {GROUPS_PER_TASK} groups each"
    yield Row(f"Save a checkpoint, {what}", cpu_seconds(partial(scheduler.save, path)))
    unused_graph = embedded(len(graph.ids), 51)  # with no cached neighbours, as in a new process
    yield Row(f"Load it, {what}", cpu_seconds(partial(eg.Scheduler.load, path, unused_graph)))
    unused_graph = embedded(len(graph.ids), 51)
    yield Row(f"Load it and pick, {what}", cpu_seconds(lambda: eg.Scheduler.load(path, unused_graph).sample()))
