"""The six regimes, and how they are fitted to a registry: always for uniform, and on seeds of their own."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from envsched_gym.training.comparison.arena import Arena, Job, Progress
from envsched_gym.training.comparison.baselines import BASELINE, CONTENDERS
from envsched_gym.training.learner import Regime

REPORTING_SEEDS = range(10)
TUNING_SEEDS = range(1000, 1003)
"""Tune on these, or on any others from 1000 up, and never on the reporting seeds."""

REGIMES = {
    "hard": Regime(imitation=0.2, learning_rate=0.63),
    "mixed": Regime(imitation=0.76, learning_rate=1.0),
    "easy": Regime(imitation=3.3, learning_rate=1.0),
    "noisy": Regime(imitation=0.76, learning_rate=1.0, noisy=0.1),
    "few": Regime(imitation=0.76, learning_rate=0.4, environments=6),
    "single": Regime(imitation=0.76, learning_rate=0.4, group_size=1),
}
"""As `tune` found them for the bundled suite."""

STARTS = {"hard": 0.10, "easy": 0.70}
USUAL_START = 0.35
_IMITATIONS = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_FIRST_RATES = (0.25, 0.4, 0.63, 1.0)
_HIGHER_RATES = (1.6, 2.5, 4.0)
"""Each is tried only where the one before it was the best."""


def tune(
    arena: Arena,
    regimes: Mapping[str, Regime],
    seeds: Iterable[int] = TUNING_SEEDS,
    progress: Progress = lambda done, total: None,
) -> dict[str, Regime]:
    """Set each regime's imitation so that it starts near its target, then the learning rate that suits uniform."""
    seeds = list(seeds)
    amounts = _imitations(arena, [STARTS.get(name, USUAL_START) for name in regimes], seeds, progress)
    best = {name: replace(regimes[name], imitation=amount) for name, amount in zip(regimes, amounts, strict=True)}
    finals = dict.fromkeys(regimes, -1.0)

    def attempt(candidates: list[tuple[str, float]]) -> None:
        tried = {f"{name} {rate}": replace(best[name], learning_rate=rate) for name, rate in candidates}
        runs = arena.run({BASELINE: CONTENDERS[BASELINE]}, tried, seeds, progress)
        for (name, _), (label, regime) in zip(candidates, tried.items(), strict=True):
            if (final := sum(result.curve[-1][1] for result in runs[label][BASELINE])) > finals[name]:
                best[name], finals[name] = regime, final

    attempt([(name, rate) for name in regimes for rate in _FIRST_RATES])
    for rate, higher in pairwise((_FIRST_RATES[-1], *_HIGHER_RATES)):
        attempt([(name, higher) for name in regimes if best[name].learning_rate == rate])
    return best


def _imitations(arena: Arena, targets: list[float], seeds: list[int], progress: Progress) -> list[float]:
    """The amounts that start nearest to the targets, but at least one solution."""
    jobs = [Job(Regime(imitation=amount), seed, {}) for amount in _IMITATIONS for seed in seeds]
    starts = np.reshape([played.start for played in arena.play(jobs, progress)], (-1, len(seeds)))
    amounts = np.interp(targets, np.maximum.accumulate(starts.mean(axis=1)), _IMITATIONS)
    least = 1 / len({arena.course.tasks[task].template for task in arena.course.train})
    return [float(f"{max(least, amount):.2g}") for amount in amounts]
