"""A training run, from imitation to the last evaluation."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from envsched_gym.scheduling import Dispatcher, Scheduler
from envsched_gym.scheduling.memory import Floats
from envsched_gym.scheduling.pool import whole_number
from envsched_gym.training.learner.course import Course
from envsched_gym.training.learner.evaluation import Score, evaluate
from envsched_gym.training.learner.grpo import Grpo
from envsched_gym.training.learner.imitation import imitate
from envsched_gym.training.learner.policy import Adagrad
from envsched_gym.training.learner.settings import Contender, Regime
from envsched_gym.training.learner.truth import Informed, Truth

UPDATE_ROLLOUTS = 256
"""Fewer in a pool of under 128 tasks: two per task."""
CURVE_POINTS = 10
CURVE_EPISODES = 700
FINAL_EPISODES = 2800
"""On the main split. The others get `CURVE_EPISODES`."""

_POOL, _IMITATION, _NOISE, _EPISODES, _EVALUATION, _ORACLE = range(6)


@dataclass(frozen=True)
class Result:
    before: dict[str, Score]
    after: dict[str, Score]
    """By split, the main one first."""
    curve: list[tuple[int, float]]
    """Rollouts spent, and success on the main split."""
    rollouts: int
    groups: int
    mixed_groups: int


class Trial:
    """A regime and a seed. These fix the pool, the noise and the start, so the runs of one trial are paired."""

    def __init__(self, course: Course, regime: Regime | None = None, seed: int = 0) -> None:
        self.course, self.regime, self.seed = course, regime or Regime(), whole_number("seed", seed, least=0)
        self.pool, self.held_out = course.train, course.held_out
        if self.regime.environments is not None:
            self._narrow(self.regime.environments)
        self.budget = self.regime.budget(len(self.pool))
        self._noisy = np.zeros(len(course.tasks), bool)
        self._noisy[self._rng(_NOISE).permutation(self.pool)[: round(self.regime.noisy * len(self.pool))]] = (
            True
        )
        course.trie.trim()
        self._start = imitate(course, self.pool, self.regime.imitation, self._rng(_IMITATION))
        self.before = self._scores(self._start)

    def train(
        self,
        contender: Contender | None = None,
        log_dir: Path | None = None,
        progress: Callable[[int], object] = lambda rollouts: None,
    ) -> Result:
        """Spend the budget. `progress` is told the rollouts so far after each update."""
        contender, weights = contender or Contender(), self._start.copy()
        size = min(UPDATE_ROLLOUTS, 2 * len(self.pool))
        scheduler = self._scheduler(contender, weights, size, log_dir)
        dispatcher: Dispatcher[int] = Dispatcher(scheduler, contender.group_size or self.regime.group_size)
        optimiser = Adagrad(weights, self.regime.learning_rate)
        grpo = Grpo(self.course, dispatcher, optimiser, self._noisy, self._rng(_EPISODES))
        main = next(iter(self.held_out))
        curve, scores = [(0, self.before[main].success)], self.before
        _log(scheduler, scores)
        for point in range(1, CURVE_POINTS + 1):
            while grpo.rollouts < self.budget * point / CURVE_POINTS:
                grpo.update(size, self.budget - grpo.rollouts, contender.discard_flat)
                progress(grpo.rollouts)
            if grpo.rollouts > curve[-1][0]:
                is_last = grpo.rollouts >= self.budget
                scores = (
                    self._scores(weights)
                    if is_last
                    else {main: self._score(weights, main, CURVE_EPISODES, point)}
                )
                curve.append((grpo.rollouts, scores[main].success))
                _log(scheduler, scores)
        return Result(self.before, scores, curve, grpo.rollouts, grpo.groups, grpo.mixed)

    def _narrow(self, count: int) -> None:
        """Keep `count` environments, among those that have a task in the main split where possible."""
        course, (main, tasks) = self.course, next(iter(self.held_out.items()))
        tested = {course.tasks[task].env for task in tasks}
        shuffled = self._rng(_POOL).permutation(course.environments).tolist()
        kept = sorted(shuffled, key=lambda env: env not in tested)[:count]
        self.pool = course.within(self.pool, kept)
        splits = {
            name: tasks if name == "environments" else course.within(tasks, kept)
            for name, tasks in self.held_out.items()
        }
        self.held_out = {name: tasks for name, tasks in splits.items() if len(tasks)}

    def _scheduler(self, contender: Contender, weights: Floats, size: int, log_dir: Path | None) -> Scheduler:
        settings, graph = self.course.registry.scheduler_settings, self.course.graph(self.pool)
        strategy = contender.strategy or settings.get("strategy")
        if isinstance(strategy, Informed):
            strategy = copy.copy(strategy)
            strategy.truth = Truth(self.course, self.pool, weights, self._noisy, self._rng(_ORACLE))
        group_size = contender.group_size if isinstance(contender.group_size, int) else self.regime.group_size
        batch_size = max(1, min(size // max(group_size, 1), len(self.pool)))
        shares = {env: share for env, share in settings.get("weights", {}).items() if env in graph.env_names}
        return Scheduler(graph, strategy, batch_size, self.seed, weights=shares, log_dir=log_dir)

    def _scores(self, weights: Floats) -> dict[str, Score]:
        return {
            name: self._score(weights, name, CURVE_EPISODES if place else FINAL_EPISODES, 0)
            for place, name in enumerate(self.held_out)
        }

    def _score(self, weights: Floats, split: str, episodes: int, point: int) -> Score:
        return evaluate(self.course, weights, self.held_out[split], episodes, self._rng(_EVALUATION, point))

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])


def _log(scheduler: Scheduler, scores: dict[str, Score]) -> None:
    for place, (split, score) in enumerate(scores.items()):
        scheduler.log_evaluation(score.success, score.by_env, f"unseen {split}" if place else "held-out")
