"""What loading leaves for episodes: one object per environment, per template and per task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from envsched_gym.sources.code import Function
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

    spec: TaskSpec
    where: Where
    verifier: str
    """One of `VERIFIERS`, or "python"."""
    function: Function | None
    rubric: str
    partial_credit: bool
    topology: Topology
    setup: list[Statement]
    expect: dict[str, Statement]
    never: dict[str, Statement]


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
    unseen: set[Any] | None = None
    """The solution's arguments that nothing had shown, once an episode has needed them."""


@dataclass(frozen=True, slots=True)
class CompiledEnv:
    """What all of an environment's episodes share."""

    database: Database
    tools: Mapping[str, Tool]
    constants: Mapping[str, Any]
    context: str
    """The instructions and the tools' schemas, case-folded: what every agent is shown."""
    max_steps: int
