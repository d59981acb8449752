"""What loading leaves for episodes: one object per environment, per template and per task."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from envsched_gym.core import Call
from envsched_gym.scoring.replies.lexicon import stem
from envsched_gym.sources.code import Function
from envsched_gym.sources.sql.choices import Choices
from envsched_gym.sources.sql.database.shared import Database, Layer
from envsched_gym.sources.sql.database.statement import Statement
from envsched_gym.sources.sql.tasks.expectation import Expectation
from envsched_gym.sources.sql.tools.tool import Tool
from envsched_gym.spec.files.source import Where
from envsched_gym.spec.models import TaskSpec
from envsched_gym.spec.topology import Topology

VERIFIERS = ("state_diff", "exact_match", "llm_judge")


@dataclass(frozen=True, slots=True)
class TemplateRules:
    """What the tasks of one template have in common, with the environment's defaults filled in."""

    template: str
    spec: TaskSpec
    where: Where
    verifier: str
    """One of `VERIFIERS`, or "python"."""
    function: Function | None
    rubric: str
    partial_credit: bool
    strict: bool
    topology: Topology
    setup: list[Statement]
    expect: dict[str, Statement]
    never: dict[str, Statement]
    rows: list[Mapping[str, Any]]
    """Each task's values."""


@dataclass(slots=True)
class HiddenTask:
    """The half of a task that no agent sees: how it starts, and what passes."""

    rules: TemplateRules
    scope: dict[str, Any]
    """The constants and the task's row, as SQL binds them."""
    setup: Layer
    """Shared by the tasks whose setups are alike."""
    expectations: list[Expectation] = field(default_factory=list)
    """One for each solution."""
    rubric: str = ""


@dataclass(frozen=True)
class CompiledEnv:
    """What all of an environment's episodes share."""

    database: Database
    tools: Mapping[str, Tool]
    constants: Mapping[str, Any]
    instructions: str
    tools_json: str
    max_steps: int
    choices: Choices

    @cached_property
    def context(self) -> str:
        """What every agent is shown, case-folded."""
        return f"{self.instructions} {self.tools_json}".casefold()

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The stems that begin the names of the tools that may write."""
        return frozenset(stem(name.casefold().partition("_")[0]) for name, tool in self.tools.items() if tool.writes)

    def reads_the_state(self, calls: Iterable[Call]) -> bool:
        """Whether any of them may tell what a table holds, as a calculator does not."""
        tools = [self.tools[call["name"]] for call in calls]
        return bool(self.database.tables) and any(
            tool.handler or any(step.statement.reads for step in tool.steps) for tool in tools
        )
