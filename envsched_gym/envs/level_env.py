"""Existing Gymnasium environments, one per task, behind a single `gymnasium.Env`."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym

from envsched_gym.core import Task
from envsched_gym.envs.catalog import Catalog
from envsched_gym.envs.recorder import Transition
from envsched_gym.envs.spaces import shared_space
from envsched_gym.errors import UsageError

Wrap = Callable[[gym.Env[Any, Any]], gym.Env[Any, Any]]

_TASKS_CHECKED_AT_ONCE = 64  # per environment; the others are checked when they are played


def wrapped(env: gym.Env[Any, Any], wrappers: Sequence[Wrap]) -> gym.Env[Any, Any]:
    for wrap in wrappers:
        env = wrap(env)
    return env


class Levels:
    """Makes each task's env, and knows the spaces that they share.

    Wrappers go around each task's own env, so they can reach its internals and can even out its spaces.
    """

    def __init__(self, catalog: Catalog, wrappers: Sequence[Wrap], render_mode: str | None) -> None:
        self.catalog = catalog
        self.render_mode = render_mode
        self._wrappers = wrappers
        with self._build(catalog.tasks[0]) as first:
            self.observation_space, self.action_space = first.observation_space, first.action_space
            self.metadata = dict(first.metadata)
        for environment in catalog.environments.values():
            for task in environment.tasks[:: 1 + len(environment.tasks) // _TASKS_CHECKED_AT_ONCE]:
                with self._build(task) as level:
                    self.observation_space = self._shared_observations(task, level)

    def make(self, task: Task) -> gym.Env[Any, Any]:
        level = self._build(task)
        self._shared_observations(task, level)
        return level

    def _build(self, task: Task) -> gym.Env[Any, Any]:
        overrides = {"render_mode": self.render_mode} if self.render_mode else {}
        return wrapped(self.catalog.environments[task.env].make(task, **overrides), self._wrappers)

    def _shared_observations(self, task: Task, level: gym.Env[Any, Any]) -> gym.Space[Any]:
        if level.action_space != self.action_space:
            raise self._incompatible(task, "action", level.action_space, self.action_space)
        if (shared := shared_space(self.observation_space, level.observation_space)) is None:
            raise self._incompatible(task, "observation", level.observation_space, self.observation_space)
        return shared

    def _incompatible(self, task: Task, kind: str, found: object, expected: object) -> UsageError:
        return UsageError(
            f"Incompatible {kind} spaces: task {task.id!r} has {found}, but {self.catalog.tasks[0].id!r} has "
            f"{expected}. Play them apart, with registry.subset([...]), or even them out with wrappers=[...]."
        )


class LevelEnv(gym.Env[Any, Any]):
    """Plays one task's env per episode: the one in `options["task"]`, or else a random training task's.

    Rewards pass through unchanged, and `task` is added to every info. Other options go to the task's env,
    and so do attributes that this class lacks.
    """

    def __init__(self, levels: Levels) -> None:
        self.catalog = levels.catalog
        self.observation_space = copy.deepcopy(levels.observation_space)
        self.action_space = copy.deepcopy(levels.action_space)
        self.metadata, self.render_mode = dict(levels.metadata), levels.render_mode
        self.task = levels.catalog.tasks[0]
        self._levels = levels
        self._level = levels.make(self.task)
        self._assigned: dict[str, Any] = {}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        task = self.catalog.choose(options, self)
        if task is not self.task:
            level = self._levels.make(task)
            for name, value in self._assigned.items():
                level.set_wrapper_attr(name, value)
            self._level.close()
            self.task, self._level = task, level
        others = {key: value for key, value in (options or {}).items() if key != "task"}
        seed = int(self.np_random.integers(2**31)) if seed is None else seed
        observation, info = self._level.reset(seed=seed, options=others or None)
        return observation, {**info, "task": task.id}

    def step(self, action: Any) -> Transition:
        observation, reward, terminated, truncated, info = self._level.step(action)
        return observation, float(reward), terminated, truncated, {**info, "task": self.task.id}

    def render(self) -> Any:
        return self._level.render()

    def close(self) -> None:
        self._level.close()

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Set it on this task's env, and on every later one."""
        if done := self._level.set_wrapper_attr(name, value, force=force):
            self._assigned[name] = value
        return done

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._level.get_wrapper_attr(name)
