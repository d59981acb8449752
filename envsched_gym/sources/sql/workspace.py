"""The calls made so far on one task, and the state that they led to."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from envsched_gym.core import Call, CallResult, Task, Transcript, Verdict
from envsched_gym.errors import ToolError
from envsched_gym.sources.sql.compiled import CompiledEnv, HiddenTask
from envsched_gym.sources.sql.database.overlay import Overlay
from envsched_gym.sources.sql.database.statement import Statement
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.sources.sql.tools.tool import Tool
from envsched_gym.sources.sql.verifier import score
from envsched_gym.spec.tables import Changes


class SqlWorkspace:
    """Meets `Workspace`. It holds only the rows that differ from the shared database."""

    __slots__ = ("_log", "_overlay", "breach", "compiled", "database", "hidden")

    def __init__(self, compiled: CompiledEnv, hidden: HiddenTask) -> None:
        self.compiled = compiled
        self.hidden = hidden
        self.database = compiled.database
        self._overlay = Overlay(compiled.database, hidden.setup)
        self._log: list[CallResult] = []
        self.breach: str | None = None
        """The first `never` condition that came true."""

    def __copy__(self) -> "SqlWorkspace":
        twin = object.__new__(SqlWorkspace)
        twin.compiled, twin.hidden, twin.database, twin.breach = self.compiled, self.hidden, self.database, self.breach
        twin._overlay, twin._log = self._overlay.copy(), list(self._log)
        return twin

    @property
    def changes(self) -> Changes:
        """What the calls so far changed. Later calls leave the dict as it is, at the price of one copy."""
        return self._overlay.layer.changes

    @property
    def log(self) -> tuple[CallResult, ...]:
        return tuple(self._log)

    def anew(self) -> "SqlWorkspace":
        """The same task, from its start."""
        return SqlWorkspace(self.compiled, self.hidden)

    def after(self, calls: Iterable[Call]) -> Self:
        for call in calls:
            self.call(call["name"], call["arguments"])
        return self

    def transaction(self, writes: bool = False) -> Transaction:
        return self._overlay.transaction("<verifier>", writes)

    def call(self, name: str, arguments: dict[str, Any]) -> CallResult:
        tool = self.compiled.tools[name]
        arguments, values = tool.read(arguments)
        try:
            if isinstance(values, str):
                raise ToolError(values)
            result = self._run(tool, arguments, values)
        except ToolError as error:
            result = CallResult.failure(name, arguments, str(error))
        if not self._log and not result.changes and (never := self.hidden.rules.never):
            self.breach = next(iter(self.broken(never, must_hold=False)), None)
        self._log.append(result)
        return result

    def score(self, task: Task, reply: str, transcript: Transcript) -> Verdict:
        return score(task, self, reply, transcript)

    def snapshot(self) -> Any:
        return self._overlay.layer, self.log, self.breach

    def restore(self, snapshot: Any) -> None:
        layer, log, self.breach = snapshot
        self._overlay, self._log = Overlay(self.database, self.hidden.setup, layer), list(log)

    def broken(self, conditions: Mapping[str, Statement], must_hold: bool) -> list[str]:
        """Of conditions that must all hold, or that none may, those that are against it now.

        An agent's data may make a condition fail to run, and that counts as against it.
        """
        with self.transaction() as transaction:
            return transaction.against(conditions, self.hidden.scope, must_hold)

    def _run(self, tool: Tool, arguments: dict[str, Any], values: dict[str, Any]) -> CallResult:
        never, breached = self.hidden.rules.never, None
        with self._overlay.transaction(tool.name, tool.writes, tool.reaches) as transaction:
            reply = tool.run(transaction, values)
            if never and transaction.changes and self.breach is None:
                breached = transaction.against(never, self.hidden.scope, must_hold=False)
        if transaction.changes:
            self._overlay.add(transaction.changes, transaction.marks)
        if breached:
            self.breach = breached[0]
        return CallResult(tool.name, arguments, True, reply, transaction.changes)
