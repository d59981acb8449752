"""The predicted reward variance of every task, from its own history and its neighbours'."""

from typing import Any

import numpy as np

from envsched_gym.graph import Nearest, Relation
from envsched_gym.graph.vectors import blocks
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.scheduling.state.step import Step
from envsched_gym.scheduling.strategies.envsched.evidence import CEILINGS, Evidence, OwnHistory
from envsched_gym.scheduling.strategies.envsched.lenders import Lenders
from envsched_gym.scheduling.strategies.envsched.settings import EnvSchedSettings
from envsched_gym.scheduling.strategy import Run

LABELS = len(CEILINGS)
TINY = 1e-12
"""Stands in for a shrinkage of 0, so that no evidence still gives the prior."""


class Forecast:
    """Runs the prediction pass for the long and the recent half-life together, at most once per step."""

    def __init__(self, run: Run, settings: EnvSchedSettings) -> None:
        self._run, self._settings = run, settings
        recent = [settings.recent_half_life] if settings.recent_half_life else []
        self._evidence = Evidence(run.memory, [settings.half_life, *recent])
        self._relations: dict[Relation, tuple[int, float]] = {
            "within_env": (settings.within_neighbors, settings.within_weight),
            "cross_env": (settings.cross_neighbors, 1 - settings.within_weight),
        }
        self._lenders: dict[Relation, Lenders] = {}
        self._cached: tuple[int, dict[str, Floats]] | None = None

    def observe(self, step: Step) -> None:
        self._evidence.observe(step)
        self._cached = None

    def current(self) -> dict[str, Floats]:
        """Arrays by name. They are shared, so leave them as they are."""
        now = self._run.history.step
        if self._cached is None or self._cached[0] != now:
            self._cached = now, self._compute(now)
        return self._cached[1]

    def explain(self, task: int) -> dict[str, Any]:
        """The shares of the long-term prediction that come from the task itself and from each neighbour."""
        history = self._evidence.at(self._run.history.step)[0]
        evidence = np.zeros(len(self._run.graph.ids))
        evidence[history.tasks] = history.evidence
        own = float(self._own_share(evidence[task]))
        neighbors = []
        for relation, (_, relation_weight) in self._relations.items():
            lenders = self._lenders_in(relation)
            (numbers,), (similarities,) = lenders.nearest.neighbors(np.array([task]))
            weights = lenders.kernel[task] * _reliability(evidence[numbers])
            weights *= (1 - own) * relation_weight / (weights.sum() + self._settings.graph_shrinkage + TINY)
            neighbors += [
                {
                    "task": self._run.graph.ids[each],
                    "relation": relation,
                    "similarity": alike,
                    "weight": weight,
                }
                for each, alike, weight in zip(numbers, similarities.tolist(), weights.tolist(), strict=True)
                if each >= 0
            ]
        return {"own_weight": own, "neighbors": neighbors}

    def _compute(self, now: int) -> dict[str, Floats]:
        histories = self._evidence.at(now)
        fused = self._borrowed(histories)
        for labels, own in zip(fused, histories, strict=True):
            labels[:, own.tasks] += self._own_share(own.evidence) * (own.labels - labels[:, own.tasks])
            _imply_variance(labels)
        scores = [rank_ensemble(v, dispersion * mean * (1 - mean)) for v, mean, dispersion, _ in fused]
        long_term, recent = scores[0], scores[-1]
        variance = long_term - self._settings.recent_strength * np.maximum(long_term - recent, 0)
        return {
            "direct_variance": fused[0, 0],
            "predicted_mean": fused[0, 1],
            "predicted_dispersion": fused[0, 2],
            "long_term_score": long_term,
            "recent_score": recent,
            "predicted_variance": variance,
            "percentile": percentiles(variance),
        }

    def _borrowed(self, histories: list[OwnHistory]) -> Floats:
        """What the neighbours say, by half-life, label and task."""
        size, shrinkage = len(self._run.graph.ids), self._settings.graph_shrinkage + TINY
        baselines = np.array([own.baseline for own in histories])
        offers = np.zeros((size, len(histories), LABELS + 1))  # weighted departures from the baseline; weight
        for place, own in enumerate(histories):
            departures = np.vstack([own.labels - own.baseline[:, None], np.ones(len(own.tasks))])
            offers[own.tasks, place] = (departures * _reliability(own.evidence)).T
        borrowed = np.repeat(baselines[:, :, None], size, axis=2)
        for relation, (_, relation_weight) in self._relations.items():
            lenders = self._lenders_in(relation)
            for tasks in blocks(size, 32):
                sums = lenders.weighted_sums(tasks, offers.reshape(size, -1))
                sums = np.ascontiguousarray(sums.T).reshape(len(histories), LABELS + 1, -1)
                borrowed[:, :, tasks] += sums[:, :-1] * (relation_weight / (sums[:, -1:] + shrinkage))
        return borrowed

    def _lenders_in(self, relation: Relation) -> Lenders:
        if relation not in self._lenders:
            nearest = Nearest(self._run.graph.space(relation), self._relations[relation][0])
            nearest.keep_in(self._run.memory.tables, relation)
            self._lenders[relation] = Lenders(nearest)
        self._lenders[relation].include(self._evidence.last_step >= 0)
        return self._lenders[relation]

    def _own_share(self, evidence: Floats) -> Floats:
        return evidence / (evidence + self._settings.own_shrinkage + TINY)


def _reliability(evidence: Floats) -> Floats:
    return np.sqrt(np.clip(evidence, 0.1, 3))


def _imply_variance(labels: Floats) -> None:
    """A single rollout shows no variance. So its share of the evidence counts as a coin with this mean."""
    variance, mean, dispersion, single = labels
    np.clip(mean, 0, 1, out=mean)
    np.clip(variance + single * mean * (1 - mean), 0, 0.25, out=variance)
    np.clip(dispersion + single, 0, 1, out=dispersion)


def percentiles(values: Floats) -> Floats:
    """(rank − ½) / N, with ties averaged."""
    return _half_ranks(values)[0] / (2 * len(values)) if len(values) > 1 else np.ones(1)


def rank_ensemble(direct: Floats, factored: Floats) -> Floats:
    """Blend two estimates' percentiles, 65 to 35, and read the blend back as a quantile of `direct`."""
    size = len(direct)
    ranks, ascending = _half_ranks(direct)
    blend = 13 * ranks + 7 * _half_ranks(factored)[0]  # in whole numbers, so that equal blends stay equal
    position = blend * ((size - 1) / (40 * size))
    below = position.astype(np.int64)
    quantiles: Floats = ascending[below] + (position - below) * np.diff(ascending, append=0)[below]
    return quantiles


def _half_ranks(values: Floats) -> tuple[Ints, Floats]:
    """2 × rank − 1 for each value, and the values in ascending order."""
    order = np.argsort(values)
    ascending = values[order]
    bounds = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
    ranks = np.empty(len(values), np.int64)
    ranks[order] = (bounds[:-1] + bounds[1:]).repeat(np.diff(bounds))
    return ranks, ascending
