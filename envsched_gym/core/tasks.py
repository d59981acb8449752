"""The nouns that users meet: a call, a task and a verdict."""

from dataclasses import dataclass, field
from typing import Any, TypedDict


class Call(TypedDict):
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    env: str
    template: str
    """`env/name`, shared by the tasks of one `for_each`."""
    prompt: str
    solution: list[Call] = field(default_factory=list, compare=False)
    answer: str = ""
    """A final reply that passes. Empty if any will."""
    topology: str = ""
    split: str = "train"
    extra: dict[str, Any] = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Verdict:
    """The score of a finished episode, and why."""

    reward: float
    explanation: str = ""
    scored: bool = True
    """False if the verifier could not decide. The reward is then 0, and means nothing."""
    guessed: str | None = None
    """The evidence, if the reward was won by guessing a key that the agent was never shown."""

    def __str__(self) -> str:
        return self.explanation
