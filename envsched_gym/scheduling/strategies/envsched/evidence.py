"""Each task's own history: labels per group, decayed, and corrected for the drift of the whole run."""

from typing import NamedTuple

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Floats, Ints, SavedArrays
from envsched_gym.scheduling.state.step import Step

# The labels are variance, mean and dispersion, and whether the group was a single rollout.
CEILINGS = np.array([0.25, 1.0, 1.0, 1.0])
UNINFORMED = np.array([0.125, 0.5, 0.5, 0.0])
HALF_LIVES_KEPT = 24
"""A group goes when a later one of its task outweighs it by this power of two."""
_GROUP = np.dtype([("task", np.int64), ("step", np.int64), ("offsets", np.float64, len(CEILINGS))])


def labels_of(step: Step) -> Floats:
    """One row per group."""
    dispersion = np.minimum(step.verified_variance / np.maximum(step.mean * (1 - step.mean), 0.01), 1)
    return np.column_stack([step.verified_variance, step.mean, dispersion, step.sizes == 1])


class OwnHistory(NamedTuple):
    """What one half-life makes of the groups."""

    baseline: Floats
    tasks: Ints
    """The observed tasks."""
    evidence: Floats
    labels: Floats
    """One row per label, and a column per observed task."""


class Evidence:
    """Keeps groups, not sums, because the correction clips each one anew whenever the baseline moves."""

    def __init__(self, memory: SavedArrays, half_lives: list[float]) -> None:
        self.half_lives = np.array(half_lives)
        self.last_step: Ints = memory.per_task("last_step", -1)
        self._tables = memory.tables
        self._tables.setdefault("groups", np.empty(0, _GROUP))
        self._latest: Ints = memory.shared("latest_step", 0)
        self._step_sums: Floats = memory.shared("step_sums", np.zeros((len(half_lives), len(CEILINGS) + 1)))

    def observe(self, step: Step) -> None:
        labels = labels_of(step)
        self._step_sums *= np.exp2((self._latest - step.index) / self.half_lives)[:, None]
        self._step_sums += [*labels.mean(axis=0), 1]
        self._latest[...] = self.last_step[step.tasks] = step.index
        new = np.empty(len(labels), _GROUP)
        new["task"], new["step"], new["offsets"] = step.tasks, step.index, labels - labels.mean(axis=0)
        old = self._tables["groups"]
        matters = self.last_step[old["task"]] - old["step"] <= HALF_LIVES_KEPT * self.half_lives.max()
        self._tables["groups"] = np.concatenate([old.compress(matters), new])

    def at(self, now: int) -> list[OwnHistory]:
        """One view per half-life, for scheduling step `now`."""
        groups = self._tables["groups"]
        tasks = np.flatnonzero(self.last_step >= 0)
        places = np.empty(len(self.last_step), np.int64)
        places[tasks] = np.arange(len(tasks))
        owners, last = places[groups["task"]], self.last_step[tasks]
        offsets = np.ascontiguousarray(groups["offsets"].T)
        views = []
        for half_life, sums in zip(self.half_lives, self._step_sums, strict=True):
            baseline = sums[:-1] / sums[-1] if sums[-1] else UNINFORMED
            # Weights count from each task's latest group, so that an old task's average cannot underflow.
            weights = np.exp2((groups["step"] - last[owners]) / half_life)
            total = np.bincount(owners, weights)
            corrected = np.clip(offsets + baseline[:, None], 0, CEILINGS[:, None]) * weights
            labels = np.array([np.bincount(owners, each) / total for each in corrected])
            views.append(OwnHistory(baseline, tasks, total * np.exp2((last - now) / half_life), labels))
        return views
