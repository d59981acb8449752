"""One database per environment, shared by all its episodes.

Each call opens a transaction, runs, notes what changed and rolls back. So a reset costs nothing, a failed call
leaves nothing behind, and the difference from the start is always at hand.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import apsw

from envsched_gym.sources.sql.database.keys import Keys, Marks
from envsched_gym.sources.sql.database.pages import PageFile
from envsched_gym.sources.sql.database.sandbox import Sandbox
from envsched_gym.sources.sql.database.statement import Compiler, Statement
from envsched_gym.sources.sql.database.table_sql import TableSql
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import Where
from envsched_gym.spec.tables import Changes, Row, Table

_OPENERS = ("OpenRead", "OpenWrite", "ReopenIdx")  # their second operand is the root page of a table or an index
_SKIP_KEYS = "UPDATE sqlite_sequence SET seq = ?1 WHERE name = ?2 AND seq < ?1"


@dataclass(frozen=True, eq=False, slots=True)
class Layer:
    """Changes that are never altered again, and so can be known by their identity."""

    changes: Changes
    marks: Marks
    """Of the generated keys, once the changes are made. Empty if no key has come or gone since loading."""


UNCHANGED = Layer({}, {})


def absorb(net: Changes, later: Changes) -> Changes:
    """Bring `net` up to date in place, and return it. A row that is back as it was is no change."""
    for place, change in later.items():
        if place in net:
            change = net[place][0], change[1]
        if change[0] == change[1]:
            net.pop(place, None)
        else:
            net[place] = change
    return net


class Database:
    def __init__(
        self, tables: Mapping[str, Table], rows: bytes | PageFile | None = None, marks: Marks = UNCHANGED.marks
    ) -> None:
        """Empty tables, or the `rows` and the `marks` of a loaded database."""
        self.tables = tables
        self.sql = {name: TableSql(table, tables) for name, table in tables.items()}
        self.keys = Keys(tables, marks)
        self.sandbox = Sandbox(rows if isinstance(rows, PageFile) else None)
        self.connection = self.sandbox.connection
        self.cursor = self.connection.cursor()
        self.lock = threading.Lock()
        self.changes: Changes | None = None  # where writes are noted, while someone listens
        self.written: list[tuple[str, int, Row | None]] | None = None
        """While it is a list, it gains the table and rowid of each write, and the row that was there."""
        self.compiler = Compiler(self.sandbox, tables)
        self.statement = lru_cache(512)(self._statement)
        self.connection.create_scalar_function("fresh_key", self._fresh_key, 1)
        if isinstance(rows, bytes):
            self.connection.deserialize("main", rows)
        elif rows is None:
            for sql in self.sql.values():
                self.cursor.execute(sql.create)
            for name in sorted(self.keys.integers):
                self.cursor.execute("INSERT INTO sqlite_sequence VALUES (?, 0)", (name,))
        self.sandbox.restrict_to(set(tables))
        if rows is not None:
            self.limit_growth()
        self.connection.preupdate_hook(self._note)
        self._may_commit = False
        self.connection.set_commit_hook(lambda: not self._may_commit)

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.tables, self.image() or None, self.keys.start)

    def image(self) -> bytes:
        with self.lock, self.sandbox.unrestricted():
            return self.connection.serialize("main") or b""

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

    def skip_keys(self, marks: Marks) -> None:
        """For the rest of the transaction, generate only keys beyond the marks."""
        self.keys.marks = marks or self.keys.start
        for table, mark in marks.items():
            if table in self.keys.integers:
                self.sandbox.run_own(_SKIP_KEYS, (mark, table))

    def commit(self) -> None:
        """The hook refuses any commit but this, so that no call can reach the shared rows."""
        self._may_commit = True
        try:
            self.cursor.execute("COMMIT")
        finally:
            self._may_commit = False

    def limit_growth(self) -> None:
        """From now on, an episode's rows may take only so much room beyond the shared ones."""
        with self.sandbox.unrestricted():
            pages, size = (self.connection.pragma(name) for name in ("page_count", "page_size"))
            self.connection.pragma("max_page_count", pages + limits.GROWTH_BYTES // size)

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
        table, old, new = update.table_name, update.old, update.new
        if old is not None:
            place = (table, update.rowid)
            changes[place] = (changes[place][0] if place in changes else old, None)
        if new is not None:
            place = (table, update.rowid_new)
            changes[place] = (changes[place][0] if place in changes else None, new)
        if self.written is not None:
            self.written += (table, update.rowid, old), (table, update.rowid_new, None)
        if table in self.keys.columns:
            self.keys.note(table, old, new)
        if len(changes) > limits.CHANGED_ROWS:
            self.sandbox.allow(0)

    def _fresh_key(self, *arguments: Any) -> str:
        """The default of a generated string key."""
        return self.keys.fresh(arguments[0])
