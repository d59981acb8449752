"""What all of an environment's episodes share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from envsched_gym.runtime.database import Database
from envsched_gym.runtime.tools import Tool
from envsched_gym.spec.values import as_json


@dataclass(frozen=True)
class World:
    database: Database
    tools: Mapping[str, Tool]
    constants: Mapping[str, Any]
    instructions: str
    max_steps: int

    @cached_property
    def schemas(self) -> list[dict[str, Any]]:
        return [tool.schema for tool in self.tools.values()]

    @cached_property
    def context(self) -> str:
        """What every agent is shown, case-folded."""
        return f"{self.instructions} {as_json(self.schemas)}".casefold()
