"""A simple form of EnvSched: fixed neighbours, and no forgetting."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from envsched_gym.checks import Amount, Count, Proportion, Whole, check_fields
from envsched_gym.graph import Relation
from envsched_gym.graph.vectors import Reals
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.scheduling.state.step import Step
from envsched_gym.scheduling.strategies.caps import Room, env_cap, relative_weights
from envsched_gym.scheduling.strategies.greedy import BENT, Greedy, coverage_slots
from envsched_gym.scheduling.strategy import Plan, Prediction, Strategy

RELATION_WEIGHTS: dict[Relation, float] = {"within_env": 0.6, "cross_env": 0.4}
PRIOR_VARIANCE = 0.02
TRUSTED_ROLLOUTS = 5


@dataclass(kw_only=True)
class Basic(Strategy):
    """Gives part of each batch to the least-tried tasks, and the rest to those whose rewards vary most.

    Until a task has five rollouts, its neighbours' variance stands in for its own.
    """

    coverage_ratio: Proportion = 0.5
    exposure_scale: Annotated[Amount, Field(ge=1e-6)] = 10.0
    """A task's priority falls by √2 after this many picks."""
    env_cap: Count | None = None
    """Picks per environment and batch. By default 4, scaled to the pool and the batch."""
    within_neighbors: Annotated[Whole, Field(le=256)] = 6
    cross_neighbors: Annotated[Whole, Field(le=256)] = 12

    def __post_init__(self) -> None:
        check_fields(self, Basic)

    def start(self) -> None:
        self._rollouts: Ints = self.run.memory.per_task("rollouts", 0)
        self._sum: Floats = self.run.memory.per_task("sum")
        self._squares: Floats = self.run.memory.per_task("squares")
        self._cap = env_cap(self.run, self.env_cap, fair_shares=2)

    def observe(self, step: Step) -> None:
        np.add.at(self._rollouts, step.tasks, step.sizes)
        np.add.at(self._sum, step.tasks, step.sizes * step.mean)
        np.add.at(self._squares, step.tasks, step.sizes * (step.variance + step.mean**2))

    def plan(self, size: int) -> Plan:
        run, variance = self.run, self._predicted_variance()
        exposure = run.history.picks / relative_weights(run)[run.graph.env_index]
        least_tried = np.lexsort((self._rollouts, exposure))
        priority = variance / np.sqrt(1 + exposure / self.exposure_scale)
        most_varied = least_tried[np.argsort(-priority[least_tried], kind="stable")]
        slots = int(size * self.coverage_ratio + 1e-6) or coverage_slots(run, size, self.coverage_ratio)
        room = Room(run, [self._cap])
        reasons = _fill(room, least_tried, slots, "coverage: among the least tried")
        reasons += _fill(room, most_varied, size - slots, "exploitation: high predicted variance")
        return Plan(room.tasks, reasons, run.history.estimate(np.array(room.tasks))[0], variance[room.tasks])

    def predict(self) -> Prediction:
        plain, variance = super().predict(), self._predicted_variance()
        return Prediction(plain.ids, plain.mean, variance, {"predicted_variance": variance})

    def explain(self, task: int) -> dict[str, Any]:
        borrowed = 1 - min(self._rollouts.item(task) / TRUSTED_ROLLOUTS, 1)
        lenders = []
        for relation, relation_weight in RELATION_WEIGHTS.items():
            neighbors, similarities = (each[task] for each in self._lenders(relation))
            lenders += [
                {
                    "task": self.run.graph.ids[neighbor],
                    "relation": relation,
                    "similarity": float(similarity),
                    "weight": float(borrowed * relation_weight * similarity / similarities.sum()),
                }
                for neighbor, similarity in zip(neighbors, similarities, strict=True)
                if similarity > 0
            ]
        return {"neighbors": lenders}

    def _lenders(self, relation: Relation) -> tuple[Ints, Reals]:
        """Neighbours and their similarities, which are 0 for those with no rollouts."""
        count = self.within_neighbors if relation == "within_env" else self.cross_neighbors
        neighbors, similarities = self.run.graph.neighbors(relation, count)
        return neighbors, similarities * (self._rollouts > 0)[neighbors]

    def _predicted_variance(self) -> Floats:
        count = np.maximum(self._rollouts, 1)
        own = np.maximum(self._squares / count - (self._sum / count) ** 2, 0).round(12)  # so that equals tie
        prior = np.zeros(len(own))
        for relation, relation_weight in RELATION_WEIGHTS.items():
            neighbors, weights = self._lenders(relation)
            total, lent = np.einsum("ij->i", weights), np.einsum("ij,ij->i", weights, own[neighbors])
            estimate = np.divide(lent, total, out=np.full(len(own), PRIOR_VARIANCE), where=total > 0)
            prior += relation_weight * estimate.round(12)
        trust = np.minimum(self._rollouts / TRUSTED_ROLLOUTS, 1)
        variance: Floats = trust * own + (1 - trust) * prior
        return variance


def _fill(room: Room, order: Ints, count: int, reason: str) -> list[str]:
    """Take the first `count` tasks of `order` for which there is room, and give their reasons."""
    priority = np.empty(len(order))
    priority[order] = -np.arange(len(order))
    greedy = Greedy(room, priority)
    return [reason + BENT * room.take(greedy.best(room.open_envs())) for _ in range(count)]
