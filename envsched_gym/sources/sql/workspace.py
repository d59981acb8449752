"""The calls made so far on one task, and the state that they led to."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Self

from envsched_gym.core import Call, CallResult, Task, Transcript, Verdict
from envsched_gym.errors import ToolError
from envsched_gym.sources.sql.compiled import CompiledEnv, HiddenTask
from envsched_gym.sources.sql.database.shared import UNCHANGED, Database, Layer, merge
from envsched_gym.sources.sql.database.statement import Statement
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.sources.sql.tools.tool import Tool
from envsched_gym.sources.sql.verifier import score
from envsched_gym.spec.tables import Changes

_LARGE_SETUP = 64  # changed rows; beyond this a database of its own is quicker than a replay at every call
_BYTES_PER_CHANGE = 500  # roughly, as Python objects; a copy is made only if it takes no more room than the setup

# SQL tools are pure functions of the state, and the rollouts of a group often make the same calls.
_RECENT: dict[tuple[Tool, Layer, Layer, str], tuple[CallResult, Layer]] = {}
_MOST_RECENT = 2048
_LARGE_CALL = 8192  # characters of arguments and result


@lru_cache(64)
def _own_database(database: Database, setup: Layer) -> Database:
    return database.with_changes(setup.changes)


class SqlWorkspace:
    """Meets `Workspace`. It holds only the rows that differ from the shared database."""

    __slots__ = ("_setup", "breach", "compiled", "database", "hidden", "layer", "log")

    def __init__(self, compiled: CompiledEnv, hidden: HiddenTask) -> None:
        self.compiled = compiled
        self.hidden = hidden
        self.database, self._setup = compiled.database, hidden.setup.changes
        if len(self._setup) > max(_LARGE_SETUP, compiled.database.size // _BYTES_PER_CHANGE):
            self.database, self._setup = _own_database(compiled.database, hidden.setup), {}
        self.layer = UNCHANGED
        self.log: tuple[CallResult, ...] = ()
        self.breach: str | None = None
        """The first `never` condition that came true."""

    @property
    def changes(self) -> Changes:
        """What the calls changed."""
        return self.layer.changes

    def anew(self) -> "SqlWorkspace":
        """The same task, from its start."""
        return SqlWorkspace(self.compiled, self.hidden)

    def after(self, calls: Iterable[Call]) -> Self:
        for call in calls:
            self.call(call["name"], call["arguments"])
        return self

    def transaction(self, writes: bool = False) -> Transaction:
        return Transaction(self.database, (self._setup, self.changes), writes)

    def call(self, name: str, arguments: dict[str, Any]) -> CallResult:
        tool = self.compiled.tools[name]
        key = (tool, self.hidden.setup, self.layer, repr(arguments))
        if (known := _RECENT.get(key)) is None:
            result = tool.call(self.database, (self._setup, self.changes), arguments)
            known = result, Layer(merge(self.changes, result.changes)) if result.changes else self.layer
            small = len(result.text) + len(key[3]) < _LARGE_CALL and len(known[1].changes) < _LARGE_SETUP
            if small and tool.handler is None:
                if len(_RECENT) >= _MOST_RECENT:
                    _RECENT.clear()
                _RECENT[key] = known
        result, self.layer = known
        if self.hidden.rules.never and self.breach is None and (result.changes or not self.log):
            self.breach = next(iter(self.broken(self.hidden.rules.never, must_hold=False)), None)
        self.log += (result,)
        return result

    def score(self, task: Task, reply: str, transcript: Transcript) -> Verdict:
        return score(task, self, reply, transcript)

    def snapshot(self) -> Any:
        return self.layer, self.log, self.breach

    def restore(self, snapshot: Any) -> None:
        self.layer, self.log, self.breach = snapshot

    def broken(self, conditions: Mapping[str, Statement], must_hold: bool) -> list[str]:
        """Of conditions that must all hold, or that none may, those that are against it now.

        An agent's data may make a condition fail to run, and that counts as against it.
        """
        found = []
        with self.transaction() as transaction:
            for text, statement in conditions.items():
                try:
                    if transaction.holds(statement, self.hidden.scope, every_row=must_hold) != must_hold:
                        found.append(text)
                except ToolError:
                    found.append(text)
        return found
