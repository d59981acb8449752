"""What is kept of an episode."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from envsched_gym.errors import UsageError
from envsched_gym.scheduling import Outcome


@dataclass(slots=True)
class Transcript:
    """An episode so far. `messages` and `tools` are ready for a chat template, or empty if it is no chat."""

    task: str
    slot: int
    messages: list[dict[str, Any]] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    reward: float = 0.0
    """The sum over its steps."""
    steps: int = 0
    verdict: str = ""
    """Why it got its score, once it has ended."""

    @classmethod
    def begin(cls, task: str, slot: int, info: Mapping[str, Any]) -> Self:
        """`info` is from a reset that asked for `task`."""
        if isinstance(played := info.get("task"), str) and played != task:
            raise UsageError(
                f"Asked for task {task!r}, but the env began {played!r}. "
                "Every wrapper must pass reset's `options` on to the env inside it."
            )
        if "messages" in info and "tools" in info:
            return cls(task, slot, list(info["messages"]), info["tools"])
        return cls(task, slot)

    def add(self, reward: float, info: Mapping[str, Any]) -> None:
        self.reward += reward
        self.steps += 1
        if self.messages:
            self.messages += info.get("messages", ())

    def end(self, info: Mapping[str, Any]) -> Outcome | None:
        """What the scheduler should learn, given the last step's info. None if the episode is unscored."""
        if "verdict" not in info:  # not our kind of info, so "scored" or "guessed" could mean anything
            return Outcome(self.reward)
        self.verdict = info["verdict"]
        return Outcome(self.reward, guessed=info.get("guessed")) if info.get("scored", True) else None
