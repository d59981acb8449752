"""Declared environments as a `gymnasium.Env`."""

from typing import Any

import gymnasium as gym

from envsched_gym.chat.episode import Episode, Step
from envsched_gym.core import Task
from envsched_gym.envs.catalog import Catalog, RegistryLike
from envsched_gym.envs.spaces import AnyAction, AnyText
from envsched_gym.errors import UsageError, suggest
from envsched_gym.sources.sql.environment import SqlEnvironment

Transition = tuple[Any, float, bool, bool, dict[str, Any]]
"""What `Env.step` returns."""


class ChatEnv(gym.Env[str, Any]):
    """Plays one task per episode: the one in `options["task"]`, or else a random training task.

    Observations are the prompt and then tool results. Text without a call is the final reply, and is scored.
    """

    def __init__(self, catalog: Catalog[SqlEnvironment]) -> None:
        self.observation_space = AnyText()
        self.action_space = AnyAction()
        self.catalog = catalog
        self._episode: Episode | None = None

    @property
    def registry(self) -> RegistryLike:
        return self.catalog.registry

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise UsageError("There is no episode yet. Call reset() first.")
        return self._episode

    @property
    def task(self) -> Task:
        return self.episode.task

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        for key in options or ():
            if key != "task":
                raise UsageError(f"reset() has no option {key!r}. {suggest(key, ['task'])}")
        task = self.catalog.choose(options, self)
        environment = self.catalog.environments[task.env]
        self._episode = environment.start(task)
        return task.prompt, {
            "task": task.id,
            "instructions": environment.instructions,
            "tools": list(environment.tools),
            "messages": self._episode.opening(),
        }

    def step(self, action: Any) -> Transition:
        return self.transition(self.episode.step(action))

    def transition(self, step: Step) -> Transition:
        """The second half of `step`, which waits for the judge if there is one."""
        info = {"task": self.task.id, "errors": step.errors, "messages": step.messages}
        if (verdict := step.verdict) is None:
            return step.observation, 0.0, False, False, info
        info["verdict"], info["scored"] = verdict.explanation, verdict.scored
        if verdict.guessed:
            info["guessed"] = verdict.guessed
        return step.observation, float(verdict.reward), step.terminated, step.truncated, info
