"""Coverage by guarantee, and exploitation by a forecast that is learnt during the run."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from envsched_gym.checks import Amount, Proportion, Whole, check_fields
from envsched_gym.scheduling.state.saved_arrays import Bools, Floats, Ints
from envsched_gym.scheduling.state.step import Step
from envsched_gym.scheduling.strategies.plus.coverage import cover
from envsched_gym.scheduling.strategies.plus.forecast import OnlineForecast
from envsched_gym.scheduling.strategies.plus.noise import NoiseGuard
from envsched_gym.scheduling.strategies.plus.record import Labels, Record
from envsched_gym.scheduling.strategies.plus.relatives import Relatives
from envsched_gym.scheduling.strategy import Plan, Prediction, Strategy

CANDIDATES_PER_PICK = 64
LONGEST_EPOCH = 40
"""In steps of 64 picks or more. However large the pool, the policy has changed by then."""
_LATEST = ("never tried", "failed last time", "passed last time", "mixed last time")


@dataclass
class EnvSchedPlus(Strategy):
    """Picks tasks whose next group is likely to be mixed, and that have the most left to learn.

    Args:
        coverage_ratio: Every environment gets at least this part of what `uniform` would give it.
        within_neighbors: How many similar tasks of its own environment lend a task their evidence.
        cross_neighbors: The same, for tasks of other environments.
        rest: The part of an epoch after which a task is at its full odds again. 0 allows repeats at once.
        hard_bias: The power of (1 − forecast mean) in a task's worth. 0 seeks mixed groups alone.
        patience: After this many failed groups in a row, a task's worth is halved. 0 never gives up.
        noise_tolerance: After about this many evenly split groups without progress, a task's worth is halved.
            At three times as many it counts as noise. 0 never demotes.
    """

    coverage_ratio: Proportion = 0.25
    within_neighbors: Whole = 6
    cross_neighbors: Whole = 12
    rest: Amount = 0.5
    hard_bias: Annotated[Amount, Field(le=8)] = 0.8
    patience: Amount = 4
    noise_tolerance: Amount = 1.2

    def __post_init__(self) -> None:
        check_fields(self, EnvSchedPlus)

    def start(self) -> None:
        run = self.run
        longest = LONGEST_EPOCH * max(run.batch_size, 64)
        self._epoch = max(min(len(run.graph.ids), longest) / run.batch_size, 1)
        self._record = Record(run.memory)
        self._noise = NoiseGuard(run.memory, self.noise_tolerance)
        self._relatives = Relatives(
            run, {"within_env": self.within_neighbors, "cross_env": self.cross_neighbors}, self._epoch / 2
        )
        self._forecast = OnlineForecast(run.memory, 1 + Record.FEATURES + Relatives.FEATURES)

    def plan(self, size: int) -> Plan:
        places, covered = cover(self.run, size, self.coverage_ratio)
        scored = np.concatenate([covered, self._candidates(size, covered)])
        forecast = self._expect(scored)
        # The smallest exponential draws over the odds are a sample in proportion to them, without repeats.
        keys = self.run.rng.exponential(size=len(scored)) / self._odds(scored, forecast)
        keys[: len(covered)] = -1
        best = np.argpartition(keys, size - 1)[:size]
        best = best[np.argsort(keys[best])]
        is_coverage = np.zeros(size, bool)
        is_coverage[places] = True
        best[~is_coverage], best[places] = best[len(covered) :].copy(), np.arange(len(covered))
        tasks = scored[best]
        reasons = list(map(_reason, is_coverage.tolist(), self._record.state[tasks], forecast.signal[best]))
        return Plan(tasks, reasons, forecast.mean[best], forecast.spread[best] / 4)

    def observe(self, step: Step) -> None:
        states, features = self._record.state[step.tasks], self._features(step.tasks, step.index)
        labels = self._record.labels(step, self._forecast.predict(states, features).mean)
        self._forecast.learn(states, features, labels)
        self._record.add(step, labels)
        self._noise.add(step, labels, self._record.usual_mean(step.tasks))
        self._relatives.add(step.tasks, labels)

    def predict(self) -> Prediction:
        tasks = np.arange(len(self.run.graph.ids))
        forecast = self._expect(tasks)
        details = {"signal": forecast.signal, "odds": self._odds(tasks, forecast), "demoted": self.demoted()}
        return Prediction(self.run.graph.ids, forecast.mean, forecast.spread / 4, details)

    def demoted(self) -> Bools:
        return self._noise.demoted()

    def explain(self, task: int) -> dict[str, Any]:
        return {"state": _LATEST[self._record.state[task]], "neighbors": self._relatives.lenders(task)}

    def _candidates(self, size: int, covered: Ints) -> Ints:
        """The tasks that are free to pick; of a large pool, a random sample, which bounds a plan's cost."""
        is_free = self.run.allowed.copy()
        is_free[covered] = False
        free, most = np.flatnonzero(is_free), CANDIDATES_PER_PICK * size
        return free if len(free) <= most else self.run.rng.choice(free, most, replace=False)

    def _expect(self, tasks: Ints) -> Labels:
        return self._forecast.predict(self._record.state[tasks], self._features(tasks, self.run.history.step))

    def _features(self, tasks: Ints, now: int) -> Floats:
        own = self._record.features(tasks, now, self._epoch)
        return np.array([np.ones(len(tasks)), *own, *self._relatives.features(tasks)])

    def _odds(self, tasks: Ints, forecast: Labels) -> Floats:
        worth = forecast.signal * (1.06 - forecast.mean) ** self.hard_bias
        worth *= self._rested(tasks) * self._noise.trust(tasks)
        worth /= 1 + (self._record.failures(tasks) / (self.patience or np.inf)) ** 2
        return worth**2 * self.run.weights[self.run.graph.env_index[tasks]]

    def _rested(self, tasks: Ints) -> Floats:
        """Rises to 1 after a visit, sooner after a small group. A pending pick is a visit of a moment ago."""
        history, record = self.run.history, self._record
        pending = history.pending[tasks]
        age = np.where(pending, 1 / (1 + pending), history.step - record.step[tasks])
        return age / np.maximum(age, self.rest * self._epoch * record.effort[tasks])


def _reason(is_coverage: bool, state: int, signal: float) -> str:
    if is_coverage:
        return "coverage: least tried in its environment"
    return f"exploitation: {_LATEST[state]}, {signal:.0%} likely to be mixed"
