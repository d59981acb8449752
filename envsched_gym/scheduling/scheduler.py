"""The scheduler: hands out picks, takes their rewards, and keeps the clock."""

import copy
from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np

from envsched_gym.graph import TaskGraph
from envsched_gym.scheduling.history import History
from envsched_gym.scheduling.memory import Memory
from envsched_gym.scheduling.outcomes import Rewards, read_report
from envsched_gym.scheduling.picks import Pick
from envsched_gym.scheduling.step import Group, Step
from envsched_gym.scheduling.strategies import DEFAULT_STRATEGY, STRATEGIES
from envsched_gym.scheduling.strategy import Prediction, Run, Strategy


class Scheduler:
    def __init__(
        self,
        pool: Any,
        strategy: str | Strategy = DEFAULT_STRATEGY,
        batch_size: int | None = None,
        seed: int = 0,
    ) -> None:
        self.graph = graph = pool if isinstance(pool, TaskGraph) else pool.task_graph()
        self._ranges = getattr(pool, "reward_ranges", {})
        self._index = {task: i for i, task in enumerate(graph.ids)}
        self.batch_size = batch_size or max(1, min(64, len(graph.ids) // 4))
        templates = [""] * (graph.template_index.max() + 1)
        memory = Memory({"task": graph.ids, "env": graph.env_names, "template": templates})
        self._history = History(graph, memory)
        weights, allowed = np.ones(len(graph.env_names)), np.ones(len(graph.ids), bool)
        self._run = Run(
            graph, self.batch_size, self._history, memory, np.random.default_rng(seed), weights, allowed
        )
        self.strategy = STRATEGIES[strategy]() if isinstance(strategy, str) else copy.copy(strategy)
        self.strategy.run = self._run
        self.strategy.start()
        self._plan: deque[tuple[int, str, float, float]] = deque()
        self._pending: dict[int, Pick] = {}
        self._open: list[Group] = []
        self._kept: dict[str, list[list[float]]] = {}
        self._closed = self._issued = 0

    def reward_range(self, env: str) -> tuple[float, float]:
        return self._ranges.get(env, (0.0, 1.0))

    def sample(self, n: int | None = None) -> list[Pick]:
        picks = []
        for _ in range(self.batch_size if n is None else n):
            if not self._plan:
                plan = self.strategy.plan(min(self.batch_size, int(self._run.allowed.sum())))
                tasks = np.asarray(plan.tasks)
                reasons = [plan.reasons] * len(tasks) if isinstance(plan.reasons, str) else plan.reasons
                mean, variance = (
                    self._history.estimate(tasks) if plan.mean is None else (plan.mean, plan.variance)
                )
                self._plan.extend(zip(tasks.tolist(), reasons, mean.tolist(), variance.tolist(), strict=True))
                self._history.batches.append([])
            task, reason, mean, variance = self._plan.popleft()
            self._history.count_pick(task)
            self._history.pending[task] += 1
            env = self.graph.env_names[self.graph.env_index[task]]
            pick = Pick(self._issued, self.graph.ids[task], env, reason, self._issued, mean, variance)
            self._pending[pick.id] = pick
            self._issued += 1
            picks.append(pick)
        return picks

    def report(self, pick: Pick | int, rewards: Rewards) -> bool:
        found = self._pending.get(pick.id if isinstance(pick, Pick) else pick)
        if found is None:
            return False
        self._open += self._groups(found.task, rewards)
        del self._pending[found.id]
        self._history.pending[self._index[found.task]] -= 1
        self._closed += 1
        if self._closed == self.batch_size:
            groups, self._open, self._closed = self._open, [], 0
            self._close(groups)
        return True

    def cancel(self, pick: Pick | int) -> bool:
        return self.report(pick, [])

    def record(self, results: Mapping[str, Rewards]) -> None:
        groups = [group for task, rewards in results.items() for group in self._groups(task, rewards)]
        self._plan.clear()
        self._history.batches.append([])
        for task in results:
            self._history.count_pick(self._index[task])
        self._close(groups)

    def block(self, task: str) -> None:
        self._run.allowed[self._index[task]] = False
        self._plan.clear()

    def predict(self) -> Prediction:
        return self.strategy.predict()

    def history(self, task: str) -> list[list[float]]:
        return self._kept.get(task, [])

    def _groups(self, task: str, rewards: Rewards) -> list[Group]:
        env = self.graph.env_names[self.graph.env_index[self._index[task]]]
        report = read_report(task, rewards, self.reward_range(env))
        if not report.rewards:
            return []
        self._kept.setdefault(task, []).append(report.rewards)
        return [Group(self._index[task], report.rewards, report.verified)]

    def _close(self, groups: list[Group]) -> None:
        self._history.step += 1
        if groups:
            step = Step.of(self._history.step - 1, groups)
            self._history.count_step(step)
            self.strategy.observe(step)
