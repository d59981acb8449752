"""The six regimes, and how they are fitted to a registry: always for uniform, and on seeds of their own."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from envsched_gym.training.comparison.arena import Arena, Job, Progress
from envsched_gym.training.comparison.baselines import BASELINE, CONTENDERS
from envsched_gym.training.learner import Regime

REPORTING_SEEDS = range(10)
TUNING_SEEDS = range(1000, 1003)
"""Tune on these, or on any others from 1000 up, and never on the reporting seeds."""

REGIMES = {
    "hard": Regime(imitation=0.25, learning_rate=0.28),
    "mixed": Regime(imitation=0.85, learning_rate=0.28),
    "easy": Regime(imitation=4.0, learning_rate=0.28),
    "noisy": Regime(imitation=0.85, learning_rate=0.28, noisy=0.1),
    "few": Regime(imitation=0.85, learning_rate=0.28, environments=6),
    "single": Regime(imitation=0.85, learning_rate=0.28, group_size=1),
}
"""As `tune` found them for the bundled suite."""

STARTS = {"hard": 0.10, "easy": 0.70}
USUAL_START = 0.35
_IMITATIONS = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_LEARNING_RATES = (0.25, 0.4, 0.63, 1.0)


def tune(
    arena: Arena,
    regimes: Mapping[str, Regime],
    seeds: Iterable[int] = TUNING_SEEDS,
    progress: Progress = lambda done, total: None,
) -> dict[str, Regime]:
    """Set each regime's imitation so that it starts near its target, then the learning rate that suits uniform.

    A pool may not allow a target, as when one solution already gives 50%. The nearest start is then taken.
    """
    seeds = list(seeds)
    jobs = [Job(Regime(imitation=amount), seed, {}) for amount in _IMITATIONS for seed in seeds]
    starts = np.reshape([played.start for played in arena.play(jobs, progress)], (-1, len(seeds)))
    rising = np.maximum.accumulate(starts.mean(axis=1))
    least = 1 / len({arena.course.tasks[task].template for task in arena.course.train})
    trials = {}
    for name, regime in regimes.items():
        amount = max(least, float(np.interp(STARTS.get(name, USUAL_START), rising, _IMITATIONS)))
        for rate in _LEARNING_RATES:
            trials[f"{name} {rate}"] = replace(regime, imitation=float(f"{amount:.2g}"), learning_rate=rate)
    runs = arena.run({BASELINE: CONTENDERS[BASELINE]}, trials, seeds, progress)
    finals = {trial: sum(result.curve[-1][1] for result in runs[trial][BASELINE]) for trial in trials}
    return {
        name: trials[max((f"{name} {rate}" for rate in _LEARNING_RATES), key=finals.__getitem__)] for name in regimes
    }
