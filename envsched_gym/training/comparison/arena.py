"""Many training runs, spread over processes that each keep their episode cache."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import NamedTuple, Self

from envsched_gym.checks import Count, checked
from envsched_gym.errors import UsageError
from envsched_gym.registry import Registry
from envsched_gym.scheduling import HealthWarning
from envsched_gym.scheduling.state.pool import StrategyChoice
from envsched_gym.training.learner import Contender, Course, Regime, TrainingResult, Trial

Runs = dict[str, dict[str, list[TrainingResult]]]
"""By regime and then by contender, a result for each seed."""

Progress = Callable[[int, int], object]
"""Is told how many trials are done, and of how many."""


class Job(NamedTuple):
    regime: Regime
    seed: int
    contenders: Mapping[str, Contender]


class Played(NamedTuple):
    start: float
    """Success on the main split, after imitation."""
    results: dict[str, TrainingResult]


class Arena:
    """Runs contenders on one registry. Keep it for several experiments, because a warm cache is much quicker.

    Results do not depend on `workers`. With more than one, strategies must be picklable, a script needs the
    usual `if __name__ == "__main__":`, and the arena should be closed.
    """

    def __init__(self, registry: Registry, workers: int = 1) -> None:
        self.course = Course(registry)
        self._pool = None
        if checked("workers", workers, Count) > 1:
            self._pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (registry,))

    def run(
        self,
        contenders: Mapping[str, Contender | StrategyChoice],
        regimes: Mapping[str, Regime],
        seeds: Iterable[int],
        progress: Progress = lambda done, total: None,
    ) -> Runs:
        """Train each contender in each regime from each seed.

        A regime with groups of one skips the contenders that discard groups or set their size.
        """
        if not (seeds := list(seeds)) or len(set(seeds)) < len(seeds):
            raise UsageError(f"Give one or more different seeds, not {seeds}.")
        entered = {name: each if isinstance(each, Contender) else Contender(each) for name, each in contenders.items()}
        plain = {name: each for name, each in entered.items() if not (each.group_size or each.discard_flat)}
        jobs = [
            Job(regime, seed, plain if regime.group_size == 1 else entered)
            for regime in regimes.values()
            for seed in seeds
        ]
        finished = iter(self.play(jobs, progress))
        runs: Runs = {name: {} for name in regimes}
        for by_contender in runs.values():
            for _ in seeds:
                for name, result in next(finished).results.items():
                    by_contender.setdefault(name, []).append(result)
        return runs

    def play(self, jobs: Sequence[Job], progress: Progress) -> list[Played]:
        work = self._pool.map(_work, jobs) if self._pool else map(partial(_play, self.course), jobs)
        finished: list[Played] = []
        progress(0, len(jobs))
        for played in work:
            finished.append(played)
            progress(len(finished), len(jobs))
        return finished

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _play(course: Course, job: Job) -> Played:
    trial = Trial(course, job.regime, job.seed)
    with warnings.catch_warnings(action="ignore", category=HealthWarning):
        results = {name: trial.train(contender) for name, contender in job.contenders.items()}
    return Played(trial.before[trial.main].success, results)


_course: Course


def _start_worker(registry: Registry) -> None:
    global _course
    _course = Course(registry)


def _work(job: Job) -> Played:
    return _play(_course, job)
