"""A scheduling step beside Syllabus's `Learnability`, the quickest of its curricula that adapts.

It needs `pip install syllabus-rl==0.7 matplotlib scipy`. Both sides draw 64 tasks and take 512 results a step.
`Learnability` learns only from an evaluation of every task, which is given to it free of charge at each step.
"""

import warnings
from collections.abc import Iterator
from statistics import median
from typing import Any

import numpy as np
from syllabus.curricula import Learnability
from syllabus.task_space import DiscreteTaskSpace

import envsched_gym as eg
from benchmarks import pools
from benchmarks.measure import Row, cpu_seconds
from benchmarks.scheduling import BATCH, Case, play


class _Distribution(np.ndarray):
    """Release 0.7 compares its distribution with [], which NumPy 2 refuses."""

    def __ne__(self, other: Any) -> Any:
        return True


class _Repaired(Learnability):
    def _sample_distribution(self) -> Any:
        return super()._sample_distribution().view(_Distribution)


class _FreeEvaluator:
    def __init__(self, tasks: int) -> None:
        self._success = np.random.default_rng(0).beta(0.6, 0.6, tasks)

    def evaluate_agent(self, *_: Any, **__: Any) -> tuple[Any, ...]:
        return None, self._success, self._success, None


def _play_syllabus(case: Case) -> list[float]:
    rollouts = BATCH * case.group_size
    curriculum = _Repaired(_FreeEvaluator(case.tasks), DiscreteTaskSpace(case.tasks), eval_interval=rollouts)

    def step() -> None:
        for task in curriculum.sample(BATCH):
            for _ in range(case.group_size):
                curriculum.update_on_episode(1.0, 1, task, 1.0)

    with warnings.catch_warnings(action="ignore"):
        return [cpu_seconds(step) for _ in range(case.steps)]


def rows(large: bool) -> Iterator[Row]:
    for case in [Case("declared", 2_550, 51), *[Case("declared", 100_000, 1_000)] * large]:
        ours = median(play(eg.Scheduler(pools.declared(case.tasks, case.envs), batch_size=BATCH), case)[-10:])
        theirs = median(_play_syllabus(case)[-10:])
        yield Row(f"envsched+, {case.tasks:,} tasks", ours * 1e3, theirs * 1e3, "ms", "Syllabus's Learnability")
