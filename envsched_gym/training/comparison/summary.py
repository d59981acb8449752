"""From runs to figures: savings and final success against the baseline, with intervals over paired seeds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.stats import t

from envsched_gym.errors import UnknownNameError, suggest
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.training.comparison.arena import Runs
from envsched_gym.training.comparison.baselines import BASELINE
from envsched_gym.training.learner import TrainingResult
from envsched_gym.training.learner.run import CURVE_POINTS

RESAMPLES = 500
_SHARES = np.linspace(0, 1, CURVE_POINTS + 1)


@dataclass(frozen=True)
class Estimate:
    """With one seed there is only the value."""

    value: float
    standard_error: float | None = None
    interval: tuple[float, float] | None = None
    """95%."""


@dataclass(frozen=True)
class Standing:
    """One contender in one regime."""

    saving: Estimate | None
    """How many times fewer rollouts it needs to reach the baseline's final success. If it never does, the
    same ratio, below 1, at its own final success. None if either of the two learnt nothing."""
    rollouts_to_target: int | None
    final: dict[str, Estimate]
    """Success by split, the main one first."""
    gain: dict[str, Estimate]
    """`final` less the baseline's, seed by seed."""
    mixed_groups: float
    """Their share of all groups."""
    curve: list[Estimate]
    """Success on the main split at each tenth of the budget, from 0."""


@dataclass(frozen=True)
class Comparison:
    baseline: str
    budgets: dict[str, int]
    """Rollouts per run, by regime."""
    standings: dict[str, dict[str, Standing]]
    """By regime, and then by contender."""
    mean_saving: dict[str, Estimate | None]
    """By contender, the geometric mean over the regimes in which it ran."""


def summarise(runs: Runs, baseline: str = BASELINE) -> Comparison:
    """Savings are read off the mean curves, made monotonic. Their intervals come from resampling the seeds."""
    budgets, standings = {}, {}
    savings: dict[str, list[Floats]] = {}
    for regime, results in runs.items():
        if baseline not in results:
            raise UnknownNameError(f"No contender is called {baseline!r}. {suggest(baseline, results)}")
        base = results[baseline]
        budgets[regime] = round(np.mean([result.budget for result in base]))
        for name, own in results.items():
            savings.setdefault(name, []).append(_savings(_curves(own), _curves(base)))
        standings[regime] = {name: _standing(own, base, savings[name][-1]) for name, own in results.items()}
    means = {name: _resampled(np.prod(each, axis=0) ** (1 / len(each)), len(base)) for name, each in savings.items()}
    return Comparison(baseline, budgets, standings, means)


def _standing(own: Sequence[TrainingResult], base: Sequence[TrainingResult], savings: Floats) -> Standing:
    curves, target = _curves(own), _rising(_curves(base))[-1]
    reached = _rising(curves)[-1] >= target
    budget = float(np.mean([result.budget for result in own]))
    splits = [split for split in own[0].after if all(split in result.after for result in own)]
    return Standing(
        _resampled(savings, len(own)),
        round(budget * _share_to(target, _rising(curves))) if reached else None,
        {split: _mean(_finals(own, split)) for split in splits},
        {split: _mean(_finals(own, split) - _finals(base, split)) for split in splits},
        sum(result.mixed_groups for result in own) / sum(result.groups for result in own),
        [_mean(column) for column in curves.T],
    )


def _finals(results: Sequence[TrainingResult], split: str) -> Floats:
    return np.array([result.after[split].success for result in results])


def _curves(results: Sequence[TrainingResult]) -> Floats:
    """A row per seed, at the same shares of the budget."""
    points = [np.transpose(result.curve) for result in results]
    return np.array([np.interp(_SHARES, x / each.budget, y) for each, (x, y) in zip(results, points, strict=True)])


def _rising(curves: Floats) -> Floats:
    return np.asarray(isotonic_regression(curves.mean(axis=0)).x)


def _share_to(level: float, curve: Floats) -> float:
    """The share of the budget at which a rising curve first reaches a level."""
    after = int(curve.searchsorted(level)) + 1
    return float(np.interp(level, curve[:after][-2:], _SHARES[:after][-2:]))


def _savings(own: Floats, base: Floats) -> Floats:
    """The saving on all seeds, followed by those on resamples of them if there are several."""

    def saving(seeds: Ints) -> float:
        ours, theirs = _rising(own[seeds]), _rising(base[seeds])
        if (level := min(ours[-1], theirs[-1])) <= max(ours[0], theirs[0]):
            return np.nan
        return _share_to(level, theirs) / _share_to(level, ours)

    count = len(own)
    resamples = np.random.default_rng(0).integers(count, size=(RESAMPLES * (count > 1), count))
    return np.array([saving(seeds) for seeds in [np.arange(count), *resamples]])


def _resampled(ratios: Floats, seeds: int) -> Estimate | None:
    """From a ratio and its resamples. Their spread is widened for few seeds, as a mean's would be."""
    value, others = float(ratios[0]), ratios[1:][np.isfinite(ratios[1:])]
    if not np.isfinite(value):
        return None
    if not len(others):
        return Estimate(value)
    error = float(np.log(others).std() * np.sqrt(seeds / (seeds - 1)))
    factor = float(np.exp(_margin(error, seeds)))
    return Estimate(value, value * error, (value / factor, value * factor))


def _mean(values: Floats) -> Estimate:
    mean = float(values.mean())
    if len(values) == 1:
        return Estimate(mean)
    error = float(values.std(ddof=1) / np.sqrt(len(values)))
    margin = _margin(error, len(values))
    return Estimate(mean, error, (mean - margin, mean + margin))


def _margin(error: float, seeds: int) -> float:
    return error * float(t.ppf(0.975, seeds - 1))
