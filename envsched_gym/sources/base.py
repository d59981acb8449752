"""What every kind of environment offers to the registry."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from envsched_gym.core import Task
from envsched_gym.errors import Fault
from envsched_gym.graph import TaskProfile
from envsched_gym.spec.files.source import Where

HoldsOut = Callable[[str, str, str], bool]
"""Whether a suite holds out a task, given its id, its template's and its environment's."""


@dataclass(eq=False, repr=False)
class BaseEnvironment:
    name: str
    description: str
    tasks: list[Task]
    reward_range: tuple[float, float]
    where: Where

    @property
    def path(self) -> Path:
        return Path(self.where.file).resolve()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r} with {len(self.tasks)} tasks>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # no episode ever changes it

    def profiles(self, tasks: Iterable[Task]) -> Iterator[TaskProfile]:
        """What the task graph compares."""
        raise NotImplementedError

    def warnings(self) -> Iterator[Fault]:
        """What loads, but may mislead an agent."""
        return iter(())
