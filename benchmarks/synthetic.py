"""A synthetic GRPO learner, about ten times quicker than the built-in one. envsched+ was tuned on its like.

A task is 2 to 8 steps. Each needs a skill, whose right action is shared by all environments. The policy is a
softmax over a sum of table rows: the skill's, the skill's in this environment, the step's own, and a spurious one.
Strategies see only rewards and `TaskGraph.from_vectors`, whose vectors are noisy sums of a task's skills.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

import envsched_gym as eg
from envsched_gym.scheduling.groups import LARGEST, more_rollouts
from envsched_gym.scheduling.state.saved_arrays import Array
from envsched_gym.training.learner import Contender, TrainingResult
from envsched_gym.training.learner.evaluation import HeldOutSuccess

TASKS, HELD_OUT, STEPS, SKILLS, ACTIONS, SPURIOUS = 2550, 1020, 8, 400, 10, 200
UPDATES, UPDATE_ROLLOUTS = 200, 512


@dataclass(frozen=True)
class Regime:
    learning_rate: float
    start: float = 0.35
    noisy: float = 0.0
    environments: int = 51
    group_size: int = 8


REGIMES = {
    "hard": Regime(4, start=0.02),
    "mixed": Regime(8),
    "easy": Regime(11, start=0.7),
    "noisy": Regime(2.8, noisy=0.1),
    "few": Regime(8, environments=6),
    "single": Regime(1, group_size=1),
}
"""Each rate is the best for uniform on seeds 1000 and 1001, in steps of 1.4 times."""


class World:
    """The first `TASKS` tasks are trained on, and the rest held out."""

    def __init__(self, environments: int, seed: int) -> None:
        rng, count = np.random.default_rng([seed, 0]), TASKS + HELD_OUT
        envs = np.arange(count) % environments
        common = np.arange(1, SKILLS + 1) ** -0.9
        tastes = rng.dirichlet(40 * common / common.sum() + 0.01, environments)
        skills = np.array([rng.choice(SKILLS, STEPS, p=tastes[env]) for env in envs])
        self.used = np.arange(STEPS) < rng.integers(2, STEPS + 1, (count, 1))
        self.right = rng.integers(ACTIONS, size=SKILLS)[skills]
        self.quirks = rng.normal(0, 1.5, (count, STEPS, ACTIONS))
        own = np.arange(skills.size).reshape(skills.shape)
        kinds = np.stack([skills, envs[:, None] * SKILLS + skills, own, rng.integers(SPURIOUS, size=own.shape)], 2)
        self.rows = np.unique(4 * kinds + np.arange(4), return_inverse=True)[1]
        within, cross = (self._vectors(skills, noise, rng)[:TASKS] for noise in (0.7, 0.4))
        self.graph = eg.TaskGraph.from_vectors(map(str, range(TASKS)), envs[:TASKS], within, cross)

    def policy(self, weights: Array, tasks: Array) -> tuple[Array, Array, Array, Array]:
        """For the tasks' steps, end to end: action probabilities, table rows, right actions and the owning task."""
        owner, step = np.nonzero(self.used[tasks])
        rows = self.rows[tasks[owner], step]
        odds = np.exp(weights.take(rows.T, 0).sum(axis=0) + self.quirks[tasks[owner], step])
        return odds / odds.sum(axis=1, keepdims=True), rows, self.right[tasks[owner], step], owner

    def success(self, weights: Array, tasks: Array) -> Array:
        chances, _, right, owner = self.policy(weights, tasks)
        return np.exp(np.bincount(owner, np.log(chances[np.arange(len(right)), right])))

    def held_out(self, weights: Array) -> float:
        return float(self.success(weights, TASKS + np.arange(HELD_OUT)).mean())

    def _vectors(self, skills: Array, noise: float, rng: np.random.Generator) -> Array:
        sums = (rng.normal(size=(SKILLS, 48))[skills] * self.used[..., None]).sum(axis=1)
        return np.asarray(rng.normal(sums / sums.std(axis=1, keepdims=True), noise))


class Oracle(eg.Strategy):
    """Draws tasks in proportion to their exact reward variance under the live policy. It can tell noise."""

    truth: Callable[[], Array]

    def plan(self, size: int) -> eg.Plan:
        odds = self.truth() + 1e-12
        return eg.Plan(np.argsort(self.run.rng.exponential(size=TASKS) / odds)[:size], "oracle: by true variance")


@cache
def prepare(environments: int, start: float, seed: int) -> tuple[World, Array]:
    """A world, and weights that have imitated solutions until held-out success is `start`."""
    world, rng = World(environments, seed), np.random.default_rng([seed, 1])
    weights = np.zeros((world.rows.max() + 1, ACTIONS))
    while world.held_out(weights) < start:
        chances, rows, right, _ = world.policy(weights, rng.choice(TASKS, 64))
        np.add.at(weights, rows, 0.12 * (np.eye(ACTIONS)[right] - chances)[:, None])
    return world, weights


class Training:
    """One run of GRPO with Adagrad."""

    def __init__(self, regime: Regime, contender: Contender, seed: int) -> None:
        self.world, start = prepare(regime.environments, regime.start, seed)
        self.weights, self.squares, self.rate = start.copy(), np.zeros_like(start), regime.learning_rate
        self.rng = np.random.default_rng([seed, 2])
        self.noisy = self.rng.random(TASKS) < regime.noisy
        self.group_size = contender.group_size or regime.group_size
        self.size = LARGEST if self.group_size == "auto" else self.group_size
        self.scheduler = eg.Scheduler(self.world.graph, contender.strategy, UPDATE_ROLLOUTS // self.size, seed)
        if isinstance(self.scheduler.strategy, Oracle):
            self.scheduler.strategy.truth = self._true_variance
        self.rollouts = self.groups = self.mixed = 0

    def run(self) -> TrainingResult:
        budget, curve = UPDATES * UPDATE_ROLLOUTS, [(0, self.world.held_out(self.weights))]
        for tenth in range(1, 11):
            while self.rollouts < budget * tenth / 10:
                self._update()
            curve.append((self.rollouts, self.world.held_out(self.weights)))
        before, after = ({"tasks": HeldOutSuccess(success, HELD_OUT, {})} for _, success in (curve[0], curve[-1]))
        return TrainingResult(before, after, curve, budget, self.rollouts, self.groups, self.mixed)

    def _update(self) -> None:
        usual_size = self.rollouts / self.groups if self.groups else self.size
        picks = self.scheduler.sample(round(UPDATE_ROLLOUTS / usual_size))
        tasks = np.array([int(pick.task) for pick in picks])
        chances, rows, right, owner = self.world.policy(self.weights, tasks)
        draws = self.rng.random((len(owner), self.size, 1))
        actions = (draws > chances.cumsum(axis=1)[:, None, :-1]).sum(axis=2)
        passed = np.logical_and.reduceat(actions == right[:, None], owner.searchsorted(range(len(tasks))))
        rewards = np.where(self.noisy[tasks, None], self.rng.random(passed.shape) < 0.5, passed).astype(float)
        advantages = self._advantages(rewards, self._report(picks, rewards))[owner]
        pulls = np.einsum("sr,sra->sa", advantages, np.eye(ACTIONS)[actions] - chances[:, None])
        touched, places = np.unique(rows, return_inverse=True)
        gradient = np.zeros((len(touched), ACTIONS))
        np.add.at(gradient, places, pulls[:, None] / UPDATE_ROLLOUTS)
        self.squares[touched] += gradient**2
        self.weights[touched] += self.rate * gradient / (np.sqrt(self.squares[touched]) + 1e-3)

    def _report(self, picks: list[eg.Pick], rewards: Array) -> Array:
        """Returns which rollouts were really played: with "auto", only the first few of some groups."""
        sizes = []
        for pick, group in zip(picks, rewards.tolist(), strict=True):
            size = 0 if self.group_size == "auto" else self.size
            while size < self.size and (more := more_rollouts(group[:size])):
                size += more
            self.scheduler.report(pick, group[:size])
            self.mixed += len(set(group[:size])) > 1
            sizes.append(size)
        self.rollouts, self.groups = self.rollouts + sum(sizes), self.groups + len(sizes)
        return np.arange(self.size) < np.array(sizes)[:, None]

    def _advantages(self, rewards: Array, played: Array) -> Array:
        """Standardised within each group; with groups of one, over the batch."""
        axis = None if self.size == 1 else 1
        centred = rewards - rewards.mean(axis, keepdims=True, where=played)
        return np.where(played, centred / (rewards.std(axis, keepdims=True, where=played) + 1e-8), 0)

    def _true_variance(self) -> Array:
        success = self.world.success(self.weights, np.arange(TASKS))
        return np.where(self.noisy, 0, success * (1 - success))
