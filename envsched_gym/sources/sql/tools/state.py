"""An episode's state as handlers and Python verifiers see it."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from envsched_gym.errors import UnknownNameError, suggest
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.sources.sql.tools.rows import Rows
from envsched_gym.spec.tables import encode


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
        for opened in self._opened.values():
            opened.save()
        bound = {name: encode(scope[name]) for name in statement.names}
        with self._transaction.following() as written:
            rows = self._transaction.all(statement.sql, bound)
        for table, rowid, old in written:
            if old is not None and table in self._opened:
                self._opened[table].refresh(rowid, old)
        return [statement.decode(row) for row in rows]

    def save(self) -> None:
        """Write out changes to the rows. This happens by itself before each query and at the end."""
        for table in self._opened.values():
            table.save(everything=True)
