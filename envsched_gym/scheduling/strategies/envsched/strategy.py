"""The method's parts, put together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from envsched_gym.scheduling.state.step import Step
from envsched_gym.scheduling.strategies.caps import env_cap
from envsched_gym.scheduling.strategies.envsched.cold_start import cold_start
from envsched_gym.scheduling.strategies.envsched.forecast import Forecast
from envsched_gym.scheduling.strategies.envsched.progress import Progress
from envsched_gym.scheduling.strategies.envsched.selection import cover, exploit, open_room
from envsched_gym.scheduling.strategies.envsched.settings import EnvSchedSettings
from envsched_gym.scheduling.strategies.greedy import coverage_slots
from envsched_gym.scheduling.strategy import Plan, Prediction, Strategy


@dataclass(kw_only=True)
class EnvSched(EnvSchedSettings, Strategy):
    """The published method (arXiv 2610.37609). Its parameters are keywords, such as `half_life=8`.

    It predicts each task's reward variance from its own history and its neighbours' in both relations. Part
    of each batch covers the environments evenly, and the rest goes to the tasks that should vary most.
    """

    def start(self) -> None:
        self._forecast = Forecast(self.run, self)
        self._progress = Progress(self.run, self)
        self._cap = env_cap(self.run, self.env_cap, fair_shares=2)

    def observe(self, step: Step) -> None:
        self._forecast.observe(step)
        self._progress.observe(step)

    def plan(self, size: int) -> Plan:
        run = self.run
        if not run.history.env_picks.any():
            return Plan(*cold_start(run, size, env_cap(run, self.cold_start_env_cap, fair_shares=1)))
        forecast, room = self._forecast.current(), open_room(run, self, self._cap)
        slots, percentile = coverage_slots(run, size, self.coverage_ratio), forecast["percentile"]
        priority = percentile / np.sqrt(1 + run.history.picks / self.exposure_scale)
        reasons = cover(run, room, slots, percentile, self.similarity_penalty)
        reasons += exploit(room, size - slots, priority, self._progress.retired(), self.similarity_penalty)
        mean, variance = forecast["predicted_mean"], forecast["predicted_variance"]
        return Plan(room.tasks, reasons, mean[room.tasks], variance[room.tasks])

    def predict(self) -> Prediction:
        ids = self.run.graph.ids
        details: dict[str, Any] = {name: values.copy() for name, values in self._forecast.current().items()}
        details |= {"progress": self._progress.of(np.arange(len(ids))), "retired": self._progress.retired()}
        return Prediction(ids, details["predicted_mean"], details["predicted_variance"], details)

    def explain(self, task: int) -> dict[str, Any]:
        return self._forecast.explain(task)
