"""Retirement: tasks that improve no faster than tasks in their position usually do."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from envsched_gym.graph import Nearest
from envsched_gym.graph.vectors import blocks
from envsched_gym.scheduling.state.saved_arrays import Array, Bools, Floats, Ints
from envsched_gym.scheduling.state.step import Step
from envsched_gym.scheduling.strategies.envsched.ridge import Ridge
from envsched_gym.scheduling.strategies.envsched.settings import EnvSchedSettings
from envsched_gym.scheduling.strategy import Run

FEATURES = 5


class Progress:
    """Two successive groups of a task are a transition. Its residual is the second mean less a forecast.

    The forecast may only learn from transitions that ended before this one began. So it is made when the
    first group arrives, and nothing but the latest group of each task needs to be kept.
    """

    def __init__(self, run: Run, settings: EnvSchedSettings) -> None:
        self._run, self._settings, memory = run, settings, run.memory
        self._model = Ridge(memory, FEATURES)
        self._groups: Ints = memory.per_task("groups", 0)
        self._features: Floats = memory.per_task("features", 0.0, (FEATURES,))
        self._expected: Floats = memory.per_task("expected", np.nan)  # NaN while the model had too few rows
        self._scored: Ints = memory.per_task("scored", 0)
        self._scored_at: Ints = memory.per_task("scored_at", 0)
        self._residuals: Floats = memory.per_task("residuals")  # this sum and the next are as of `_scored_at`
        self._weights: Floats = memory.per_task("weights")

    def observe(self, step: Step) -> None:
        """A task with several groups in the step takes part with their average."""
        tasks, owners, counts = np.unique(step.tasks, return_inverse=True, return_counts=True)
        mean, variance = (np.bincount(owners, each) / counts for each in (step.mean, step.verified_variance))
        envs, returning = self._run.graph.env_index[tasks], self._groups[tasks] > 0
        self._score(tasks, mean, step.index)
        self._groups[tasks] += counts
        when = np.full(len(tasks), step.index)
        features = np.column_stack([mean, mean**2, variance, when, np.log1p(self._groups[tasks])])
        if self._model.rows >= self._settings.progress_min_training:
            self._expected[tasks] = np.clip(self._model.predict(envs, features), 0, 1)
        self._model.add(envs[returning], self._features[tasks[returning]], mean[returning])
        self._features[tasks] = features

    def retired(self) -> Bools:
        retired: Bools = self._scored >= self._settings.progress_min_own
        if retired.any():
            retired[retired] = self.of(np.flatnonzero(retired)) <= 0
        return retired

    def of(self, tasks: Ints) -> Floats:
        """The tasks' decayed mean residuals, shrunk towards their environments' and their neighbours'."""
        settings, env_index = self._settings, self._run.graph.env_index
        decay = np.exp2((self._scored_at - self._run.history.step) / settings.progress_half_life)
        residuals, weights = self._residuals * decay, self._weights * decay
        by_env = _ratio(np.bincount(env_index, residuals), np.bincount(env_index, weights))
        lent = self._lent(tasks, np.sqrt(np.clip(weights, 0.1, 4)) * decay)
        prior = lent + settings.progress_env_weight * (by_env[env_index[tasks]] - lent)
        shrinkage = settings.progress_shrinkage
        return _ratio(residuals[tasks] + shrinkage * prior, weights[tasks] + shrinkage)

    def _score(self, tasks: Ints, mean: Floats, now: int) -> None:
        residuals = mean - self._expected[tasks]
        tasks, residuals = tasks[~np.isnan(residuals)], residuals[~np.isnan(residuals)]
        decay = np.exp2((self._scored_at[tasks] - now) / self._settings.progress_half_life)
        self._residuals[tasks] = self._residuals[tasks] * decay + residuals
        self._weights[tasks] = self._weights[tasks] * decay + 1
        self._scored[tasks] += 1
        self._scored_at[tasks] = now

    def _lent(self, tasks: Ints, reliability: Floats) -> Floats:
        self._nearest.include(self._scored > 0)
        means, lent = _ratio(self._residuals, self._weights), np.empty(len(tasks))
        for block in blocks(len(tasks), self._nearest.k):
            neighbors, similarities = self._nearest.neighbors(tasks[block])
            weights = similarities**2 * reliability[neighbors]
            lent[block] = _ratio((weights * means[neighbors]).sum(axis=1), weights.sum(axis=1))
        return lent

    @cached_property
    def _nearest(self) -> Nearest:
        anywhere = replace(self._run.graph.space("within_env"), among="any")
        nearest = Nearest(anywhere, self._settings.progress_neighbors)
        nearest.keep_in(self._run.memory.tables, "progress")
        return nearest


def _ratio(sums: Array, weights: Array) -> Floats:
    """0 where there is no weight."""
    return np.divide(sums, weights, out=np.zeros(len(sums)), where=weights > 0)
