"""The hidden half of a task: how it starts, and what passes."""

from dataclasses import dataclass, field
from typing import Any

from envsched_gym.runtime.code import Function
from envsched_gym.runtime.database import Layer
from envsched_gym.runtime.ending import Ending
from envsched_gym.runtime.statement import Statement
from envsched_gym.spec.models import TaskSpec
from envsched_gym.spec.source import Where
from envsched_gym.spec.topology import Topology

VERIFIERS = ("state_diff", "exact_match", "llm_judge")


@dataclass(frozen=True, slots=True)
class Rules:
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
class Goal:
    rules: Rules
    scope: dict[str, Any]
    """The constants and the task's row, as SQL binds them."""
    setup: Layer
    """Shared by the tasks whose setups are alike."""
    endings: list[Ending] = field(default_factory=list)
    """One for each solution."""
    rubric: str = ""
    unseen: set[Any] | None = None
    """The solution's arguments that nothing had shown, once an episode has needed them."""
