"""Figures about a run, for dashboards and the run log."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from envsched_gym.graph import TaskGraph
from envsched_gym.scheduling.state.running_stats import RunningStats
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.scheduling.state.step import Step

MOST_REASONS = 16
SHARE_BATCHES = 8


@dataclass
class RunTotals:
    """Counts since the start of the run, and averages over the latest step that had results."""

    groups: int = 0
    rollouts: int = 0
    unscored: int = 0
    cancelled: int = 0
    expired: int = 0
    reasons: dict[str, int] = field(default_factory=dict)
    latest: dict[str, float] = field(default_factory=dict)

    def count_reason(self, reason: str) -> None:
        kind = kind_of(reason)
        if kind not in self.reasons and len(self.reasons) >= MOST_REASONS:
            kind = "other"
        self.reasons[kind] = self.reasons.get(kind, 0) + 1

    def count_step(self, step: Step) -> None:
        values = {
            "reward_mean": step.mean,
            "reward_variance": step.variance,
            "flat_share": ~step.mixed,
            "all_fail_share": step.mean == 0,
            "all_pass_share": step.mean == 1,
        }
        self.latest = dict(zip(values, np.mean(list(values.values()), axis=1).tolist(), strict=True))

    def metrics(self) -> dict[str, float]:
        counts = {name: value for name, value in vars(self).items() if isinstance(value, int)}
        total = sum(self.reasons.values())
        return counts | self.latest | {f"reason/{kind}": n / total for kind, n in self.reasons.items()}


def kind_of(reason: str) -> str:
    return reason.partition(":")[0]


def env_shares(graph: TaskGraph, history: RunningStats) -> dict[str, float]:
    """Each environment's share of the latest batches."""
    tasks = list(chain.from_iterable(islice(reversed(history.batches), SHARE_BATCHES)))
    counts = Counter(graph.env_index[tasks].tolist())
    return {name: counts[env] / max(len(tasks), 1) for env, name in enumerate(graph.env_names)}


def estimate_success(graph: TaskGraph, history: RunningStats) -> tuple[float | None, dict[str, float]]:
    """Mean reward over the pool and per environment, with every task counted once however often it is picked.

    A task counts with its latest group. One that has none takes the average of its template, failing that
    of its environment, failing that of the pool.
    """
    seen = np.flatnonzero(history.groups)
    if not len(seen):
        return None, {}
    known = history.last_mean[seen]
    success = np.full(len(history.groups), known.mean())
    for families in graph.env_index, graph.template_index:
        success = _family_means(families, seen, known, otherwise=success)
    success[seen] = known
    by_env = np.bincount(graph.env_index, success) / np.bincount(graph.env_index)
    tried = np.flatnonzero(history.env_groups).tolist()
    return float(success.mean()), {graph.env_names[env]: float(by_env[env]) for env in tried}


def _family_means(families: Ints, seen: Ints, known: Floats, otherwise: Floats) -> Floats:
    size = int(families.max()) + 1
    counts = np.bincount(families[seen], minlength=size)
    means = np.bincount(families[seen], known, size) / np.maximum(counts, 1)
    return np.where(counts[families] > 0, means[families], otherwise)
