"""One database per environment, shared by all its episodes.

An episode is only its changed rows. Each call opens a transaction, applies them, runs, notes what else
changed and rolls back. So a reset costs nothing, and the difference from the start is always at hand.
"""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count, islice
from typing import Any, Self

import apsw

from envsched_gym.errors import ToolError
from envsched_gym.runtime.sandbox import Sandbox
from envsched_gym.runtime.statement import Compiler, Statement
from envsched_gym.runtime.table_sql import TableSql
from envsched_gym.spec import limits
from envsched_gym.spec.source import Where
from envsched_gym.spec.tables import Row, Table

Changes = dict[tuple[str, int], tuple[Row | None, Row | None]]
"""By table and rowid: the row before and after. None stands for no row."""

_UNMEASURED_ROWS = 32  # results up to this long cannot be large enough to matter


def merge(earlier: Changes, later: Changes) -> Changes:
    """The net effect of both, as a new dict. A row that is back as it was is no change."""
    net = dict(earlier)
    for place, (before, after) in later.items():
        first = net[place][0] if place in net else before
        if first == after:
            net.pop(place, None)
        else:
            net[place] = (first, after)
    return net


class Database:
    def __init__(self, tables: Mapping[str, Table], image: bytes | None = None) -> None:
        """Empty tables, or with `image` a copy of another database."""
        self.tables = tables
        self.sql = {name: TableSql(table, tables) for name, table in tables.items()}
        self.sandbox = Sandbox()
        self.connection = self.sandbox.connection
        self.cursor = self.connection.cursor()
        self.lock = threading.Lock()
        self.changes: Changes | None = None  # where writes are noted, while someone listens
        self.compiler = Compiler(self.sandbox, tables)
        self.statement = lru_cache(512)(self._statement)
        self.connection.create_scalar_function("fresh_key", self._fresh_key, 1)
        if image:
            self.connection.deserialize("main", image)
        else:
            for sql in self.sql.values():
                self.cursor.execute(sql.create)
        self.sandbox.restrict_to(set(tables))
        self.connection.preupdate_hook(self._note)
        self._may_commit = False
        self.connection.set_commit_hook(lambda: not self._may_commit)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.lock:
            return Database, (self.tables, self._image())

    def _image(self) -> bytes | None:
        authorizer, self.connection.authorizer = self.connection.authorizer, None
        try:
            return self.connection.serialize("main")
        finally:
            self.connection.authorizer = authorizer

    def transaction(
        self, layers: Sequence[Changes] = (), writes: bool = True, loading: bool = False
    ) -> "Transaction":
        return Transaction(self, layers, writes, loading)

    def with_changes(self, changes: Changes) -> "Database":
        """A separate database in which the changes are permanent."""
        with self.lock:
            copy = Database(self.tables, self._image())
        with copy.transaction([changes], loading=True):
            copy.commit()
        return copy

    def commit(self) -> None:
        """Only loading commits. The hook refuses any other, so that no episode can reach the shared rows."""
        self._may_commit = True
        try:
            self.cursor.execute("COMMIT")
        finally:
            self._may_commit = False

    def index(self, table: str, column: str) -> None:
        authorizer, self.connection.authorizer = self.connection.authorizer, None
        with self.transaction(loading=True):
            self.cursor.execute(self.sql[table].index(column))
            self.commit()
        self.connection.authorizer = authorizer

    def _statement(self, sql: str) -> Statement:
        return self.compiler.statement(sql, None, Where("query"))

    def _note(self, update: apsw.PreUpdate) -> None:
        if (changes := self.changes) is None:
            return
        if (old := update.old) is not None:
            place = (update.table_name, update.rowid)
            changes[place] = (changes[place][0] if place in changes else old, None)
        if (new := update.new) is not None:
            place = (update.table_name, update.rowid_new)
            changes[place] = (changes[place][0] if place in changes else None, new)
        if len(changes) > limits.CHANGED_ROWS:
            self.sandbox.allow(0)

    def _fresh_key(self, *arguments: Any) -> str:
        """The default of a generated string key."""
        sql = self.sql[arguments[0]]
        keys = (f"{arguments[0]}-{n}" for n in count(self.connection.execute(sql.count).get + 1))
        return next(key for key in keys if self.connection.execute(sql.select, (key,)).fetchone() is None)


class Transaction:
    """The database as one episode sees it. Nothing that is done here outlasts the `with` block.

    Whatever SQLite refuses is raised as a `ToolError`, because an agent's arguments can cause it.
    """

    __slots__ = ("_layers", "_loading", "_writes", "changes", "database")

    def __init__(self, database: Database, layers: Sequence[Changes], writes: bool, loading: bool) -> None:
        self.database = database
        self.changes: Changes = {}
        self._layers = layers
        self._writes = writes
        self._loading = loading

    def __enter__(self) -> Self:
        database = self.database
        database.lock.acquire()
        try:
            if self._writes or any(self._layers):
                database.sandbox.allow(limits.LOAD_SQL_STEPS)
                database.cursor.execute("BEGIN")
                for layer in self._layers:
                    self._apply(layer)
            database.sandbox.allow(limits.LOAD_SQL_STEPS if self._loading else limits.CALL_SQL_STEPS)
            database.changes = self.changes
        except BaseException:
            self.__exit__()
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

    def _apply(self, layer: Changes) -> None:
        execute, sql = self.database.cursor.execute, self.database.sql
        for (table, rowid), (_, row) in layer.items():
            if row is None:
                execute(sql[table].delete_rowid, (rowid,))
            else:
                execute(sql[table].replace_rowid, (rowid, *row))

    def first(self, sql: str, values: Any) -> Row | None:
        """Run the statement, and give its first row if it has one."""
        try:
            return self.database.cursor.execute(sql, values).fetchone()
        except (apsw.Error, OverflowError, UnicodeError) as error:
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
                    raise ToolError("The result is past the limit on size. Ask for less.")
        except (apsw.Error, OverflowError, UnicodeError) as error:
            raise _refusal(error) from None
        return rows

    def holds(self, condition: Statement, values: Any) -> bool:
        row = self.first(condition.sql, values)
        return row is not None and row[0] not in (None, 0)


def _refusal(error: Exception) -> ToolError:
    if isinstance(error, apsw.InterruptError):
        return ToolError("The SQL went past the limit on work.")
    problem, _, columns = str(error).partition(" constraint failed: ")
    if problem == "UNIQUE":
        return ToolError(f"A row with this {columns} already exists.")
    if problem == "NOT NULL":
        return ToolError(f"{columns} needs a value.")
    return ToolError(f"The database refused: {error}.")
