"""Limits on how much of a batch one environment or task may take, which bend rather than fail."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Bools, Floats, Ints
from envsched_gym.scheduling.strategy import Run

PUBLISHED_ENVS = 32
"""The published caps suit this many environments, or more."""


class Cap(NamedTuple):
    """The picks that each environment has left. The user's own caps are the last to bend."""

    left: Ints
    explicit: bool


def relative_weights(run: Run) -> Floats:
    """Each environment's weight over the mean. One that is left out gets 1, to be safe to divide by."""
    return np.where(run.weights > 0, run.weights / run.weights[run.weights > 0].mean(), 1)


def env_cap(run: Run, given: int | None, fair_shares: float) -> Cap:
    """The `given` cap on picks per batch, or else `fair_shares` times each environment's share of one."""
    if given is not None:
        return Cap(np.full(len(run.weights), given), explicit=True)
    weights = relative_weights(run)
    share = max(run.batch_size / PUBLISHED_ENVS, _fair_share(run, weights))
    return Cap(np.ceil(fair_shares * share * weights * (1 - 1e-9)).astype(np.int64), explicit=False)


def _fair_share(run: Run, weights: Floats) -> float:
    """The picks per environment that fill a batch, when small environments give all that they have."""
    sizes = np.bincount(run.graph.env_index) * (run.weights > 0)
    is_large, share = sizes > 0, 0.0
    while is_large.any():
        share = (run.batch_size - sizes[~is_large].sum()) / weights[is_large].sum()
        if (sizes >= share * weights)[is_large].all():
            break
        is_large &= sizes >= share * weights
    return share


def recent_picks(run: Run, batches: int) -> Ints:
    """The tasks issued from the latest `batches` plans, whether or not their results are back."""
    latest = list(run.history.batches)[-batches:] if batches > 0 else []
    return np.fromiter(chain.from_iterable(latest), np.int64)


class Room:
    """Which tasks may join the batch that is being filled.

    Each environment has a strain, which is 0 while it can give a task within the caps. Only those under
    the least strain are open. So a cap bends only when nothing else is left, and then by one pick at a time.
    """

    def __init__(
        self, run: Run, caps: Sequence[Cap], resting: Sequence[int] = (), rest_is_explicit: bool = False
    ) -> None:
        """`caps` come in the order in which they bend. `resting` tasks give way just before the last."""
        self.graph = run.graph
        self.tasks: list[int] = []
        """The batch so far."""
        self.free: Bools = run.allowed.copy()
        self.free[list(resting)] = False
        self.wakings = 0
        """How often resting tasks have become free. Otherwise `free` only shrinks."""
        self._resting = np.flatnonzero(run.allowed & ~self.free)
        self._fresh = np.bincount(self.graph.env_index, self.free).astype(np.int64)
        self._left = np.array([*(cap.left for cap in caps), self._fresh])
        self._unpicked = self._fresh + np.bincount(self._resting_envs(), minlength=len(self._fresh))
        firmness = [(cap.explicit, 2 * place) for place, cap in enumerate(caps)]
        firmness.append((rest_is_explicit, 2 * len(caps) - 3))
        self._costs = (4.0 * run.batch_size) ** np.array([sorted(firmness).index(each) for each in firmness])
        self._strain = self._strain_of(slice(None))
        for env in np.flatnonzero((self._fresh == 0) & (self._unpicked > 0)).tolist():
            self._wake(env)

    def open_envs(self) -> Bools:
        is_open: Bools = self._strain == self._strain.min()
        return is_open

    def free_in(self, envs: Bools) -> Ints:
        if np.count_nonzero(envs) > 32:
            return np.flatnonzero(self.free & envs[self.graph.env_index])
        members: Ints = np.concatenate([self.graph.env_members[env] for env in np.flatnonzero(envs)])
        return members[self.free[members]]

    def take(self, task: int) -> bool:
        """Add a free task to the batch. Returns whether that bent a cap."""
        env = self.graph.env_index.item(task)
        bent = bool(self._strain[env])
        self.tasks.append(task)
        self.free[task] = False
        self._left[:, env] -= 1
        self._unpicked[env] -= 1
        if self._left[-1, env] == 0 and self._unpicked[env]:
            self._wake(env)
        self._strain[env] = self._strain_of(env)
        return bent

    def _strain_of(self, envs: int | slice) -> Floats:
        return np.where(self._unpicked[envs], self._costs @ np.maximum(1 - self._left[:, envs], 0), np.inf)

    def _resting_envs(self) -> Ints:
        return self.graph.env_index[self._resting]

    def _wake(self, env: int) -> None:
        self.free[self._resting[self._resting_envs() == env]] = True
        self.wakings += 1
