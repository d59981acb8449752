"""The shared database as one episode sees it, for the length of one call."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, Self

import apsw

from envsched_gym.errors import ToolError
from envsched_gym.sources.sql.database.keys import Marks
from envsched_gym.sources.sql.database.shared import UNCHANGED, Database, Layer, absorb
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

    __slots__ = ("_layers", "_loading", "_reaches", "_writes", "changes", "database", "marks")

    def __init__(
        self,
        database: Database,
        layers: Sequence[Changes] = (),
        writes: bool = True,
        reaches: Container[str] | None = None,
        loading: bool = False,
        marks: Marks = UNCHANGED.marks,
    ) -> None:
        self.database = database
        self.changes: Changes = {}
        self.marks = marks
        """Of the generated keys. They are brought up to date as the block ends."""
        self._layers = layers
        self._writes = writes
        self._reaches = reaches
        self._loading = loading

    def __enter__(self) -> Self:
        database = self.database
        database.lock.acquire()
        try:
            self._begin()
            if self._writes:
                database.skip_keys(self.marks)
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
            if self.changes:
                self.marks = database.keys.marks
            if database.connection.in_transaction:
                database.sandbox.allow(limits.LOAD_SQL_STEPS)
                database.cursor.execute("ROLLBACK")
        finally:
            database.lock.release()

    def _begin(self) -> None:
        reaches = self._reaches
        rows: list[Any] = []
        for layer in self._layers:
            if layer:
                rows += layer.items() if reaches is None else [each for each in layer.items() if each[0][0] in reaches]
        if rows or self._writes:
            self.database.begin(rows)

    @contextmanager
    def following(self) -> Iterator[list[tuple[str, int, Row | None]]]:
        """List the block's writes. If it is refused, `changes` loses those that SQLite took back."""
        database = self.database
        written: list[tuple[str, int, Row | None]] = []
        database.written = written
        try:
            yield written
        except ToolError:
            for place in {(table, rowid) for table, rowid, _ in written} & self.changes.keys():
                now = self.first(database.sql[place[0]].select_rowid, place[1:])
                self.changes[place] = self.changes[place][0], now
            raise
        finally:
            database.written = None

    def layer(self) -> Layer:
        """The net effect of the block, once it has ended."""
        return Layer(absorb({}, self.changes), self.marks)

    def first(self, sql: str, values: Any) -> Row | None:
        """Run the statement, and give its first row if it has one."""
        self.database.sandbox.clock = None
        try:
            return self.database.cursor.execute(sql, values).fetchone()
        except _REFUSALS as error:
            raise _refusal(error) from None

    def all(self, sql: str, values: Any) -> list[Row]:
        self.database.sandbox.clock = None
        try:
            cursor = self.database.cursor.execute(sql, values)
            rows = list(islice(cursor, _UNMEASURED_ROWS))
            if len(rows) < _UNMEASURED_ROWS:
                return rows
            room = limits.LOAD_RESULT_BYTES if self._loading else limits.RESULT_BYTES
            for row in cursor:
                rows.append(row)
                room -= sum(len(value) if isinstance(value, str | bytes) else 2 for value in row)
                if room < 0 or len(rows) > limits.ROWS:
                    raise ToolError(TOO_LARGE)
        except _REFUSALS as error:
            raise _refusal(error) from None
        return rows

    def holds(self, condition: Statement, values: Any, every_row: bool = True) -> bool:
        """Whether it gives rows, and the first value is neither 0 nor NULL in every row, or else in any."""
        self.database.sandbox.clock = None
        try:
            truths = {row[0] not in (None, 0) for row in self.database.cursor.execute(condition.sql, values)}
        except _REFUSALS as error:
            raise _refusal(error) from None
        return truths == {True} if every_row else True in truths

    def against(self, conditions: Mapping[str, Statement], values: Any, must_hold: bool) -> list[str]:
        """The conditions whose truth is not `must_hold`, or that fail to run. They have a call's budget of work."""
        self.database.sandbox.allow(limits.CALL_SQL_STEPS)
        self.database.connection.set_last_insert_rowid(0)
        found = []
        for text, condition in conditions.items():
            try:
                if self.holds(condition, values, every_row=must_hold) != must_hold:
                    found.append(text)
            except ToolError:
                found.append(text)
        return found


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
