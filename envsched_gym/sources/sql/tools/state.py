"""An episode's state as handlers and Python verifiers see it."""

from collections.abc import Iterator, Mapping, MutableMapping
from copy import deepcopy
from typing import Any

from envsched_gym.errors import UnknownNameError, suggest
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.spec.tables import Row, Table, encode
from envsched_gym.spec.values import coerce


class Rows(MutableMapping[Any, dict[str, Any]]):
    """A table, from keys to rows. Rows are plain nested dicts, and changes to them are saved."""

    def __init__(self, transaction: Transaction, table: Table) -> None:
        self._transaction = transaction
        self._table = table
        self._sql = transaction.database.sql[table.name]
        self._width = len(table.key) or 1
        self._has_unique = any(column.spec.unique for column in table.columns)
        self._lent: dict[Row, tuple[dict[str, Any], Row]] = {}  # each row handed out, and how it is stored

    def __getitem__(self, key: Any) -> dict[str, Any]:
        found = self._find(key)
        if found is None:
            raise KeyError(key)
        parts, stored = found
        if parts not in self._lent:
            self._lent[parts] = (self._table.decode(stored), stored)
        return self._lent[parts][0]

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None

    def __setitem__(self, key: Any, row: dict[str, Any]) -> None:
        row.update(zip(self._table.key_names, key if isinstance(key, tuple) else (key,), strict=False))
        if found := self._find(key):
            self._lent[found[0]] = (row, found[1])
        else:
            self.insert(row)

    def __delitem__(self, key: Any) -> None:
        if (found := self._find(key)) is None:
            raise KeyError(key)
        self._lent.pop(found[0], None)
        self._transaction.all(self._sql.delete, found[0])

    def __iter__(self) -> Iterator[Any]:
        keys = self._transaction.database.connection.execute(self._sql.keys).fetchall()
        return (key if len(key) > 1 else key[0] for key in keys)

    def __len__(self) -> int:
        return int(self._transaction.database.connection.execute(self._sql.count).get)

    def insert(self, row: dict[str, Any]) -> dict[str, Any]:
        """Add a row, and return it with its defaults and generated key filled in."""
        if self._has_unique:  # an edit may have freed the value
            self.save()
        parts = self._transaction.all(self._sql.insert_returning_key, self._encode(row))[0]
        self._lent[parts] = (row, ())
        self._reload(parts)
        return row

    def save(self) -> None:
        edited = {parts: now for parts, (row, stored) in self._lent.items() if (now := self._encode(row)) != stored}
        # Rows may have swapped unique values, so all of them go before any comes back.
        swapped = [
            parts for parts, now in edited.items() if self._has_unique and self._table.key_of(now) in (parts, ())
        ]
        rowids = {parts: self._transaction.all(self._sql.delete, parts)[0] for parts in swapped}
        for parts, now in edited.items():
            if parts in rowids:
                self._transaction.first(self._sql.insert_rowid, (*rowids[parts], *now))
            else:
                self._transaction.first(self._sql.update, (*now, *parts))
            self._lent[self._table.key_of(now) or parts] = (self._lent.pop(parts)[0], now)

    def reload(self) -> None:
        for parts in list(self._lent):
            self._reload(parts)

    def _reload(self, parts: Row) -> None:
        row, stored = self._lent.pop(parts)
        if found := self._find(parts):
            for index, column in enumerate(self._table.columns):
                if stored[index : index + 1] != found[1][index : index + 1]:  # others keep their identity
                    row[column.name] = column.decode(found[1][index])
            self._lent[parts] = (row, found[1])

    def _find(self, key: Any) -> tuple[Row, Row] | None:
        found = self._transaction.first(self._sql.select, key if isinstance(key, tuple) else (key,))
        return None if found is None else (found[: self._width], found[self._width :])

    def _encode(self, row: dict[str, Any]) -> Row:
        names = self._table.names
        for name in row.keys() - names:
            raise UnknownNameError(f"{self._table.name} has no field {name!r}. {suggest(name, names)}")
        return self._table.encode(row if len(row) == len(names) else coerce(row, self._table.validator.schema))


class State(Mapping[str, Rows]):
    """The tables by name. Valid only during the call that it was passed to."""

    def __init__(self, transaction: Transaction, constants: Mapping[str, Any]) -> None:
        self._transaction = transaction
        self._constants = constants
        self._tables = transaction.database.tables
        self._opened: dict[str, Rows] = {}

    @property
    def constants(self) -> dict[str, Any]:
        return deepcopy(dict(self._constants))

    def __getitem__(self, name: str) -> Rows:
        if name not in self._tables:
            raise UnknownNameError(f"There is no table {name!r}. {suggest(name, self._tables)}")
        if name not in self._opened:
            self._opened[name] = Rows(self._transaction, self._tables[name])
        return self._opened[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def query(self, sql: str, /, **values: Any) -> list[dict[str, Any]]:
        """Run one statement, which may write. `$name` is bound to a keyword or a constant."""
        statement = self._transaction.database.statement(sql)
        scope = {**self._constants, **values}
        self.save()
        rows = self._transaction.all(statement.sql, {name: encode(scope[name]) for name in statement.names})
        if statement.writes:
            for table in self._opened.values():
                table.reload()
        return [statement.decode(row) for row in rows]

    def save(self) -> None:
        """Write out changes to the rows. This happens by itself before each query and at the end."""
        for table in self._opened.values():
            table.save()
