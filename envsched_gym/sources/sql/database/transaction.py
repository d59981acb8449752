"""The shared database as one episode sees it, for the length of one call."""

from collections.abc import Container, Sequence
from itertools import islice
from typing import Any, Self

import apsw

from envsched_gym.errors import ToolError
from envsched_gym.sources.sql.database.shared import Database
from envsched_gym.sources.sql.database.statement import Statement
from envsched_gym.spec import limits
from envsched_gym.spec.tables import Changes, Row

TOO_LARGE = "The result is past the limit on size. Ask for less."
_REFUSALS = (apsw.Error, OverflowError, UnicodeError)
_UNMEASURED_ROWS = 32  # results up to this long cannot be large enough to matter


class Transaction:
    """Nothing that is done here outlasts the `with` block.

    `layers` are laid over the shared rows, in the tables that the work `reaches` (by default all).
    Whatever SQLite refuses is raised as a `ToolError`, because an agent's arguments can cause it.
    """

    __slots__ = ("_layers", "_loading", "_reaches", "_writes", "changes", "database")

    def __init__(
        self,
        database: Database,
        layers: Sequence[Changes] = (),
        writes: bool = True,
        reaches: Container[str] | None = None,
        loading: bool = False,
    ) -> None:
        self.database = database
        self.changes: Changes = {}
        self._layers = layers
        self._writes = writes
        self._reaches = database.tables if reaches is None else reaches
        self._loading = loading

    def __enter__(self) -> Self:
        database, reaches = self.database, self._reaches
        rows = [each for layer in self._layers for each in layer.items() if each[0][0] in reaches]
        database.lock.acquire()
        try:
            if rows or self._writes:
                database.begin(rows)
            database.sandbox.allow(limits.LOAD_SQL_STEPS if self._loading else limits.CALL_SQL_STEPS)
            database.connection.set_last_insert_rowid(0)  # or it would be another episode's
            database.changes = self.changes
        except BaseException as error:
            self.__exit__()
            if isinstance(error, apsw.FullError):
                raise _refusal(error) from None
            raise
        return self

    def __exit__(self, *_: object) -> None:
        database = self.database
        try:
            database.changes = None
            if database.connection.in_transaction:
                database.sandbox.allow(limits.LOAD_SQL_STEPS)
                database.cursor.execute("ROLLBACK")
        finally:
            database.lock.release()

    def first(self, sql: str, values: Any) -> Row | None:
        """Run the statement, and give its first row if it has one."""
        try:
            return self.database.cursor.execute(sql, values).fetchone()
        except _REFUSALS as error:
            raise _refusal(error) from None

    def all(self, sql: str, values: Any) -> list[Row]:
        try:
            cursor = self.database.cursor.execute(sql, values)
            rows = list(islice(cursor, _UNMEASURED_ROWS))
            room = limits.LOAD_RESULT_BYTES if self._loading else limits.RESULT_BYTES
            for row in cursor if len(rows) == _UNMEASURED_ROWS else ():
                rows.append(row)
                room -= sum(len(value) if isinstance(value, str | bytes) else 2 for value in row)
                if room < 0 or len(rows) > limits.ROWS:
                    raise ToolError(TOO_LARGE)
        except _REFUSALS as error:
            raise _refusal(error) from None
        return rows

    def holds(self, condition: Statement, values: Any, every_row: bool = True) -> bool:
        """Whether it gives rows, and the first value is neither 0 nor NULL in every row, or else in any."""
        try:
            truths = {row[0] not in (None, 0) for row in self.database.cursor.execute(condition.sql, values)}
        except _REFUSALS as error:
            raise _refusal(error) from None
        return truths == {True} if every_row else True in truths


def _refusal(error: Exception) -> ToolError:
    if isinstance(error, apsw.InterruptError):
        return ToolError("The SQL went past the limit on work.")
    if isinstance(error, apsw.FullError):
        return ToolError("The state went past the limit on size.")
    problem, _, columns = str(error).partition(" constraint failed: ")
    if problem == "UNIQUE":
        return ToolError(f"A row with this {columns} already exists.")
    if problem == "NOT NULL":
        return ToolError(f"{columns} needs a value.")
    return ToolError(f"The database refused: {error}.")
