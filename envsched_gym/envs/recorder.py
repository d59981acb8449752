"""Keeping an episode's transcript true to what the outermost wrapper saw."""

from typing import Any

import gymnasium as gym

from envsched_gym.core import Transcript
from envsched_gym.errors import UsageError

Opening = tuple[Any, dict[str, Any]]
"""What `Env.reset` returns."""
Transition = tuple[Any, float, bool, bool, dict[str, Any]]
"""What `Env.step` returns."""


class Recorder:
    """Plays a stack of wrappers, which may change the rewards or end an episode early. A guess is paid nothing.

    `transcript` is that of the env at the bottom, or a bare one if that env keeps none.
    """

    transcript: Transcript

    def __init__(self, env: gym.Env[Any, Any], slot: int = 0) -> None:
        self.env = env
        self._slot = slot

    def reset(self, seed: int | None, options: dict[str, Any]) -> Opening:
        observation, info = self.env.reset(seed=seed, options=options)
        if isinstance(played := info.get("task"), str) and played != options["task"]:
            raise UsageError(
                f"Asked for task {options['task']!r}, but the env began {played!r}. "
                "Every wrapper must pass reset's `options` on to the env inside it."
            )
        own = getattr(self.env.unwrapped, "transcript", None)
        self.transcript = own if isinstance(own, Transcript) else Transcript(options["task"])
        self.transcript.slot = self._slot
        return observation, info

    def step(self, action: Any) -> Transition:
        transcript = self.transcript
        total, steps = transcript.reward, transcript.steps
        observation, reward, terminated, truncated, info = self.env.step(action)
        if transcript.guessed:
            reward = min(float(reward), 0.0)
        transcript.reward, transcript.steps = total + float(reward), steps + 1
        transcript.done, transcript.truncated = bool(terminated or truncated), bool(truncated)
        return observation, float(reward), terminated, truncated, info
