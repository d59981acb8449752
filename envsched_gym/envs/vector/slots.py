"""The envs behind a vector env's slots, in one process."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import gymnasium as gym

from envsched_gym.envs.chat_env import ChatEnv, Transition

MakeEnv = Callable[[], gym.Env[Any, Any]]
ResetArguments = tuple[int | None, dict[str, Any]]
"""The seed and the options of a reset."""
Opening = tuple[Any, dict[str, Any]]
"""What `Env.reset` returns."""


class Slots(Protocol):
    """Envs by slot number. Each method takes one request per slot, and answers in the same order."""

    def reset(self, starts: Mapping[int, ResetArguments]) -> Mapping[int, Opening]: ...

    def step(self, actions: Mapping[int, Any]) -> Mapping[int, Transition | None]:
        """None for a slot whose episode was lost with its worker."""

    def apply(self, functions: Mapping[int, Callable[[gym.Env[Any, Any]], Any]]) -> Mapping[int, Any]: ...

    def close(self) -> None: ...


class LocalSlots:
    """`Slots` in this process. Each worker holds one of these for its share."""

    def __init__(self, make_env: MakeEnv, slots: Iterable[int]) -> None:
        self._envs = {slot: make_env() for slot in slots}
        self._bare = {slot: env for slot, env in self._envs.items() if type(env) is ChatEnv}

    def reset(self, starts: Mapping[int, ResetArguments]) -> dict[int, Opening]:
        # A declared episode holds no randomness, and seeding a generator would cost more than the reset.
        return {
            slot: self._envs[slot].reset(seed=None if self._bare else seed, options=options)
            for slot, (seed, options) in starts.items()
        }

    def step(self, actions: Mapping[int, Any]) -> dict[int, Transition]:
        if not self._bare:
            return {slot: _step(self._envs[slot], action) for slot, action in actions.items()}
        # Every slot acts before any verdict is read, so that their requests to a judge overlap.
        steps = {slot: self._bare[slot].episode.step(action) for slot, action in actions.items()}
        return {slot: self._bare[slot].transition(step) for slot, step in steps.items()}

    def apply(self, functions: Mapping[int, Callable[[gym.Env[Any, Any]], Any]]) -> dict[int, Any]:
        return {slot: function(self._envs[slot]) for slot, function in functions.items()}

    def close(self) -> None:
        for env in self._envs.values():
            env.close()


def _step(env: gym.Env[Any, Any], action: Any) -> Transition:
    observation, reward, terminated, truncated, info = env.step(action)
    return observation, float(reward), terminated, truncated, info
