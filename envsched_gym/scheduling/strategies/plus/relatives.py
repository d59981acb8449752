"""Evidence that a task borrows: from its environment, its template and its neighbours in both relations."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from envsched_gym.graph.task_graph import Relation
from envsched_gym.scheduling.state.saved_arrays import Array, Floats, Ints
from envsched_gym.scheduling.strategies.plus.record import Labels
from envsched_gym.scheduling.strategy import Run

SOURCES = ("env", "template", "within_env", "cross_env")
SHRINKAGE = 2
"""The pool's average counts as this many fresh groups of a task's relatives."""


class Relatives:
    """Fading totals of (groups, signal, mean reward), and how a task's relatives differ from the pool."""

    FEATURES = 2 * len(SOURCES)

    def __init__(self, run: Run, neighbors: dict[Relation, int], half_life: float) -> None:
        self._graph, self._neighbors, self._fade = run.graph, neighbors, 0.5 ** (1 / half_life)
        self._own = run.memory.per_task("totals", 0.0, (3,))
        self._pool = run.memory.shared("totals", np.zeros(3))
        self._families = [
            (run.graph.env_index, run.memory.per_env("totals", 0.0, (3,))),
            (run.graph.template_index, run.memory.per_template("totals", 0.0, (3,))),
        ]

    def add(self, tasks: Ints, labels: Labels) -> None:
        new = np.column_stack([np.ones(len(tasks)), labels.signal, labels.mean])
        self._pool[:] = self._fade * self._pool + new.sum(axis=0)
        for owners, totals in [(tasks, self._own), *((of[tasks], totals) for of, totals in self._families)]:
            totals *= self._fade
            np.add.at(totals, owners, new)

    def features(self, tasks: Ints) -> list[Floats]:
        """Two columns per source: its signal and its mean reward, each less the pool's."""
        if not self._pool[0]:
            return [np.zeros(len(tasks))] * self.FEATURES
        totals = np.array(list(self._totals(tasks))).transpose(2, 0, 1)
        groups = np.maximum(totals[0], 0)
        excess = totals[1:] - groups * (self._pool[1:] / self._pool[0])[:, None, None]
        return list((excess * (4 / (groups + SHRINKAGE))).transpose(1, 0, 2).reshape(self.FEATURES, -1))

    def lenders(self, task: int) -> list[dict[str, Any]]:
        """The neighbours that have results. A weight is a neighbour's share in its relation's estimate."""
        found = []
        for relation, count in self._neighbors.items():
            others, similarities = (array[task] for array in self._graph.neighbors(relation, count))
            groups = (similarities > 0) * self._own[others, 0]
            shares = groups / (groups.sum() + SHRINKAGE)
            found += [
                {"task": self._graph.ids[other], "relation": relation, "similarity": similarity, "weight": share}
                for other, similarity, share in zip(others, similarities.tolist(), shares.tolist(), strict=True)
                if share
            ]
        return found

    def _totals(self, tasks: Ints) -> Iterator[Floats]:
        own = self._own.take(tasks, 0)
        for family, totals in self._families:
            yield totals.take(family.take(tasks), 0) - own
        for others, links in self._links:
            yield (links.take(tasks, 0) @ self._own.take(others.take(tasks, 0), 0))[:, 0]

    @cached_property
    def _links(self) -> list[tuple[Array, Floats]]:
        found = (self._graph.neighbors(relation, count) for relation, count in self._neighbors.items())
        return [(others, (similarities[:, None] > 0).astype(float)) for others, similarities in found]
