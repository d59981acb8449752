"""What all of an environment's episodes share, and one walk through it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

from envsched_gym.errors import ToolError
from envsched_gym.runtime.database import Changes, Database, Transaction, merge
from envsched_gym.runtime.goal import Goal, Setup
from envsched_gym.runtime.statement import Statement
from envsched_gym.runtime.task import Call
from envsched_gym.runtime.tools import Result, Tool, unknown_tool
from envsched_gym.spec.values import as_json

_LARGE_SETUP = 64  # changed rows; beyond this a database of its own is quicker than a replay at every call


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


@lru_cache(64)
def _own_database(database: Database, setup: Setup) -> Database:
    return database.with_changes(setup.changes)


class Trail:
    """The calls made so far on one task, and the state that they led to."""

    __slots__ = ("_setup", "breach", "changes", "database", "goal", "log", "world")

    def __init__(self, world: World, goal: Goal) -> None:
        self.world = world
        self.goal = goal
        self.database, self._setup = world.database, goal.setup.changes
        if len(self._setup) > _LARGE_SETUP:
            self.database, self._setup = _own_database(world.database, goal.setup), {}
        self.changes: Changes = {}
        self.log: tuple[Result, ...] = ()
        self.breach: str | None = None
        """The first `never` condition that came true."""

    def anew(self) -> "Trail":
        """The same task, from its start."""
        return Trail(self.world, self.goal)

    def after(self, calls: Iterable[Call]) -> Self:
        for call in calls:
            self.call(call["name"], call["arguments"])
        return self

    def transaction(self, writes: bool = False) -> Transaction:
        return self.database.transaction((self._setup, self.changes), writes)

    def call(self, name: str, arguments: dict[str, Any]) -> Result:
        if (tool := self.world.tools.get(name)) is None:
            return Result.failure(name, arguments, unknown_tool(name, self.world.tools))
        result = tool.call(self.database, (self._setup, self.changes), arguments)
        if result.changes:
            self.changes = merge(self.changes, result.changes)
        if self.goal.rules.never and self.breach is None and (result.changes or not self.log):
            self.breach = next(iter(self.true_of(self.goal.rules.never, unknown=True)), None)
        self.log += (result,)
        return result

    def true_of(self, conditions: Mapping[str, Statement], unknown: bool) -> list[str]:
        """The conditions that hold now. An agent's data may make one fail to run, and it then counts as `unknown`."""
        found = []
        with self.transaction() as transaction:
            for text, statement in conditions.items():
                try:
                    holds = transaction.holds(statement, self.goal.scope)
                except ToolError:
                    holds = unknown
                if holds:
                    found.append(text)
        return found
