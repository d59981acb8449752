"""A declared task, as an audit sees it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from envsched_gym.core import Call, CallResult, Episode, Task
from envsched_gym.scoring.audit import Field, Replay
from envsched_gym.scoring.fields import canonical, sorted_json
from envsched_gym.sources.sql.workspace import SqlWorkspace
from envsched_gym.spec.tables import Column, Row, Table


class SqlSubject:
    """Meets `Subject`."""

    def __init__(self, task: Task, workspace: SqlWorkspace, start: Callable[[], Episode]) -> None:
        rules, expectations = workspace.hidden.rules, workspace.hidden.expectations
        self._workspace, self._start = workspace, start
        self.task, self.where, self.wanted = task, rules.where, expectations[0].wanted
        self.solutions = [each.calls for each in expectations]
        self.is_judged = rules.verifier == "llm_judge"
        self.is_open = bool(rules.expect)
        self.reads_the_state = workspace.compiled.reads_the_state(task.solution)

    def start(self) -> Episode:
        return self._start()

    def replay(self, calls: Sequence[Call]) -> Replay:
        workspace = self._workspace.anew().after(calls)
        net: Counter[tuple[str, str]] = Counter()
        for (name, _), (before, after) in workspace.changes.items():
            table = workspace.database.tables[name]
            for row, sign in (before, -1), (after, 1):
                if row:
                    net[name, _stored(table, row, is_new=before is None)] += sign
        return Replay(workspace.log, frozenset(each for each in net.items() if each[1]), workspace.breach is not None)

    def fields(self, result: CallResult, value: Any) -> list[Field]:
        return fields_written(result, value, self._workspace)

    def overwritten(self, result: CallResult) -> dict[str, Any]:
        return {column.name: before for _, column, before, _ in _altered(result, self._workspace) if before is not None}


def fields_written(result: CallResult, value: Any, workspace: SqlWorkspace) -> list[Field]:
    """Those that the call wrote this value to, other than keys and references."""
    found = (
        Field(f"{table.name}.{column.name}", column.type, column.spec.compare, column.spec.tolerance)
        for table, column, _, after in _altered(result, workspace)
        if after == value and not (column.spec.ref or column.spec.enum or column.name in table.key_names)
    )
    return list(dict.fromkeys(found))


def _altered(result: CallResult, workspace: SqlWorkspace) -> Iterator[tuple[Table, Column, Any, Any]]:
    for (name, _), rows in result.changes.items():
        table = workspace.database.tables[name]
        for index, column in enumerate(table.columns):
            before, after = (row and column.decode(row[index]) for row in rows)
            if before != after:
                yield table, column, before, after


def _stored(table: Table, row: Row, is_new: bool) -> str:
    return sorted_json(
        [
            None if column.spec.generated and is_new else canonical(column.decode(stored), column.spec)
            for column, stored in zip(table.columns, row, strict=True)
        ]
    )
