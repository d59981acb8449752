"""Strategies pick on one half of each task's attempts, and are scored on the other half.

Scoring on the attempts that drove the picks would flatter every strategy.
"""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from envsched_gym.checks import Count, checked
from envsched_gym.errors import UsageError
from envsched_gym.graph import TaskGraph
from envsched_gym.scheduling import STRATEGIES, HealthWarning, Scheduler
from envsched_gym.scheduling.state.pool import StrategyChoice
from envsched_gym.scheduling.state.saved_arrays import Floats
from envsched_gym.training.replay.recording import Recording

GROUP_SIZE = 8
BATCHES = 40
FEWEST_ATTEMPTS = 3
"""One to pick on, and two for a variance."""


@dataclass(frozen=True)
class ReplayScore:
    """Means over the seeds."""

    variance: float
    """Of the picked tasks' unseen attempts."""
    ratio: float
    """That variance over uniform's."""
    ratio_error: float | None
    """The standard error over paired seeds. None for one seed."""
    distinct_tasks: float
    """Repeating a few tasks also scores well, so read the ratio beside this."""


@dataclass(frozen=True)
class Replay:
    tasks: int
    left_out: int
    """Further tasks, which have too few attempts to split."""
    batch_size: int
    seeds: int
    strategies: dict[str, ReplayScore]


def replay(
    recording: Recording,
    strategies: Mapping[str, StrategyChoice] | None = None,
    seeds: int = 20,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Replay:
    """Give each strategy as many picks as there are tasks, in about 40 batches. Uniform always takes part.

    `strategies` are by label, and default to the built-in ones. `progress` is told how many runs are done.
    """
    choices = {"uniform": "uniform", **(strategies or {name: name for name in STRATEGIES})}
    pooled = zip(recording.graph.ids, recording.attempts, strict=True)
    attempts = {task: rewards for task, rewards in pooled if len(rewards) >= FEWEST_ATTEMPTS}
    if not attempts:
        raise UsageError(f"No task has {FEWEST_ATTEMPTS} recorded attempts, which is the least that can be split.")
    batch_size = max(1, len(attempts) // BATCHES)
    runs: dict[str, list[tuple[float, int]]] = {label: [] for label in choices}
    for seed in range(checked("seeds", seeds, Count)):
        shown, unseen_variance = _split(attempts, seed)
        for label, strategy in choices.items():
            picked = _play(recording.graph, strategy, shown, batch_size, seed)
            runs[label].append((float(np.mean([unseen_variance[task] for task in picked])), len(set(picked))))
            progress(sum(map(len, runs.values())), seeds * len(runs))
    baseline = np.array(runs["uniform"])[:, 0]
    if not baseline.any():
        raise UsageError("No task's rewards vary between its attempts, so there is nothing to compare.")
    scores = {label: _score(np.array(results), baseline) for label, results in runs.items()}
    return Replay(len(attempts), len(recording.attempts) - len(attempts), batch_size, seeds, scores)


def _split(attempts: Mapping[str, list[float]], seed: int) -> tuple[dict[str, Floats], dict[str, float]]:
    """By task, a random half of its rewards, and the variance of the rest."""
    rng = np.random.default_rng([seed, 0])
    shown, unseen_variance = {}, {}
    for task, rewards in attempts.items():
        shuffled, half = rng.permutation(rewards), len(rewards) // 2
        shown[task], unseen_variance[task] = shuffled[:half], float(shuffled[half:].var())
    return shown, unseen_variance


def _play(
    graph: TaskGraph, strategy: StrategyChoice, shown: Mapping[str, Floats], batch_size: int, seed: int
) -> list[str]:
    """The tasks that a strategy picks when its groups are drawn from the `shown` rewards."""
    scheduler, rng = Scheduler(graph, strategy, batch_size, seed), np.random.default_rng([seed, 1])
    for task in graph.ids:
        if task not in shown:
            scheduler.block(task, "too few attempts")
    picked: list[str] = []
    with warnings.catch_warnings(action="ignore", category=HealthWarning):  # recorded models never improve
        while len(picked) < len(shown):
            picks = scheduler.sample(min(batch_size, len(shown) - len(picked)))
            for pick, draws in zip(picks, rng.random((len(picks), GROUP_SIZE)), strict=True):
                rewards = shown[pick.task]
                scheduler.report(pick, rewards[(draws * len(rewards)).astype(int)])
                picked.append(pick.task)
    return picked


def _score(results: Floats, baseline: Floats) -> ReplayScore:
    variances, distinct = results.T
    ratio = variances.mean() / baseline.mean()
    spread = (variances - ratio * baseline) / baseline.mean()
    error = float(spread.std(ddof=1) / np.sqrt(len(spread))) if len(spread) > 1 else None
    return ReplayScore(float(variances.mean()), float(ratio), error, float(distinct.mean()))
