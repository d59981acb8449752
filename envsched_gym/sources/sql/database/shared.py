"""One database per environment, shared by all its episodes.

An episode is only its changed rows. Each call opens a transaction, applies them, runs, notes what else
changed and rolls back. So a reset costs nothing, and the difference from the start is always at hand.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

import apsw

from envsched_gym.sources.sql.database.sandbox import Sandbox
from envsched_gym.sources.sql.database.statement import Compiler, Statement
from envsched_gym.sources.sql.database.table_sql import TableSql
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import Where
from envsched_gym.spec.tables import Changes, Row, Table

_OPENERS = ("OpenRead", "OpenWrite", "ReopenIdx")  # their second operand is the root page of a table or an index


@dataclass(frozen=True, eq=False, slots=True)
class Layer:
    """Changes that are never altered again, and so can be known by their identity."""

    changes: Changes


UNCHANGED = Layer({})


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
        self.size = 0
        """Of the shared rows, in bytes, once they are loaded."""
        self.compiler = Compiler(self.sandbox, tables)
        self.statement = lru_cache(512)(self._statement)
        self.connection.create_scalar_function("fresh_key", self._fresh_key, 1)
        if image:
            self.connection.deserialize("main", image)
        else:
            for sql in self.sql.values():
                self.cursor.execute(sql.create)
        self.sandbox.restrict_to(set(tables))
        if image:
            self.limit_growth()
        self.connection.preupdate_hook(self._note)
        self._may_commit = False
        self.connection.set_commit_hook(lambda: not self._may_commit)

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.tables, self._image())

    def _image(self) -> bytes | None:
        with self.lock, self.sandbox.unrestricted():
            return self.connection.serialize("main")

    def begin(self, rows: Iterable[tuple[tuple[str, int], tuple[Row | None, Row | None]]] = ()) -> None:
        """Open a transaction, and replay these items of `Changes` in it."""
        execute, sql = self.cursor.execute, self.sql
        self.sandbox.allow(limits.LOAD_SQL_STEPS)
        execute("BEGIN")
        for (table, rowid), (_, row) in rows:
            if row is None:
                execute(sql[table].delete_rowid, (rowid,))
            else:
                execute(sql[table].replace_rowid, (rowid, *row))

    def commit(self) -> None:
        """Only loading commits. The hook refuses any other, so that no episode can reach the shared rows."""
        self._may_commit = True
        try:
            self.cursor.execute("COMMIT")
        finally:
            self._may_commit = False

    def limit_growth(self) -> None:
        """From now on, an episode's rows may take only so much room beyond the shared ones."""
        with self.sandbox.unrestricted():
            pages, size = (self.connection.pragma(name) for name in ("page_count", "page_size"))
            self.size = pages * size
            self.connection.pragma("max_page_count", pages + limits.GROWTH_BYTES // size)

    def with_changes(self, changes: Changes) -> "Database":
        """A separate database in which the changes are permanent."""
        copy = Database(self.tables, self._image())
        copy.begin(changes.items())
        copy.commit()
        return copy

    def index(self, table: str, column: str) -> None:
        with self.sandbox.unrestricted():
            self.begin()
            self.cursor.execute(self.sql[table].index(column))
            self.commit()

    def explain(self, statement: Statement, as_plan: bool = False) -> list[Row]:
        """SQLite's program for a statement, or its query plan. Nothing is run."""
        values = dict.fromkeys(statement.names)
        return self.connection.execute(statement.sql, values, explain=1 + as_plan, can_cache=False).fetchall()

    def tables_used(self, statements: Sequence[Statement]) -> set[str]:
        """The authorizer is not told of a table that is only joined by USING, so the programs are read as well."""
        with self.sandbox.unrestricted():
            owners = dict(self.connection.execute("SELECT rootpage, tbl_name FROM sqlite_schema"))
        opened = {owners.get(row[3]) for each in statements for row in self.explain(each) if row[1] in _OPENERS}
        named = {column.partition(".")[0] for each in statements for column in each.reads | each.writes}
        return self.tables.keys() & (opened | named)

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
