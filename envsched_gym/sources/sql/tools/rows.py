"""A table as a mapping of rows that an author's code may edit."""

from collections.abc import Iterator, MutableMapping
from functools import partial
from typing import Any

from envsched_gym.errors import ToolError, UnknownNameError, suggest
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.sources.sql.tools.watched import Listener, watch
from envsched_gym.spec.tables import Row, Table
from envsched_gym.spec.values import coerce

_MOST_UNWATCHED = 16  # rows; comparing these few at each save is quicker than watching them


class _Loan:
    """A row that was handed out."""

    __slots__ = ("held", "key", "listener", "stored")

    def __init__(self, key: Row, row: dict[str, Any], stored: Row) -> None:
        self.key = key
        self.held = [row]  # so that `watch` can swap it
        self.stored = stored
        self.listener: Listener | None = None


class Rows(MutableMapping[Any, dict[str, Any]]):
    """A table, from keys to rows. Rows are nested dicts, and changes to them are saved."""

    def __init__(self, transaction: Transaction, table: Table) -> None:
        self._transaction = transaction
        self._table = table
        self._sql = transaction.database.sql[table.name]
        self._width = len(table.key) or 1
        self._lent: dict[Row, _Loan] = {}
        self._suspect: dict[_Loan, None] = {}  # an ordered set of those that may differ from what is stored

    def __getitem__(self, key: Any) -> dict[str, Any]:
        if type(key) in (str, int) and (loan := self._lent.get((key,))):
            return loan.held[0]
        found = self._find(key)
        if found is None:
            raise KeyError(key)
        parts, stored = found
        if (loan := self._lent.get(parts)) is None:
            loan = self._lend(parts, self._table.decode(stored), stored)
            if len(self._lent) > _MOST_UNWATCHED:
                self._watch(loan)
        return loan.held[0]

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None

    def __setitem__(self, key: Any, row: dict[str, Any]) -> None:
        row.update(zip(self._table.key_names, key if isinstance(key, tuple) else (key,), strict=False))
        if found := self._find(key):
            self._lend(found[0], row, found[1])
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
        add = partial(self._transaction.all, self._sql.insert_returning_key, self._encode(row))
        try:
            [parts] = add()
        except ToolError:  # an edit may have freed its key or a unique value
            self.save()
            [parts] = add()
        self._reload(self._lend(parts, row, ()))
        return row

    def save(self, everything: bool = False) -> None:
        """Write out the edits. Only `everything` finds those that bypass a watched row's methods, as heapq's do."""
        loans = [each for each in (self._lent.values() if everything else self._suspect) if self._is_lent(each)]
        if edited := {each: now for each in loans if (now := self._encode(each.held[0])) != each.stored}:
            self._write(edited)
        if not everything:
            self._suspect.clear()
            self._suspect.update(dict.fromkeys(loans))
            for loan in loans if len(loans) > _MOST_UNWATCHED else ():
                self._watch(loan)

    def refresh(self, rowid: int, old: Row) -> None:
        """If a row that SQL has changed was handed out, bring that one up to date."""
        if loan := self._lent.get(self._table.key_of(old) or (rowid,)):
            self._reload(loan)

    def _lend(self, key: Row, row: dict[str, Any], stored: Row) -> _Loan:
        self._lent[key] = loan = _Loan(key, row, stored)
        self._suspect[loan] = None
        return loan

    def _is_lent(self, loan: _Loan) -> bool:
        return self._lent.get(loan.key) is loan

    def _watch(self, loan: _Loan) -> None:
        """Stop suspecting a saved row, if it can be made to tell of its next edit."""
        loan.listener = loan.listener or partial(self._suspect.__setitem__, loan, None)
        if watch(loan.held, 0, loan.listener):
            del self._suspect[loan]

    def _write(self, edited: dict[_Loan, Row]) -> None:
        table, transaction = self._table, self._transaction
        # Rows may have swapped unique values, so all of them go before any comes back.
        unique = any(column.spec.unique for column in table.columns)
        swapped = [loan for loan, now in edited.items() if unique and table.key_of(now) in (loan.key, ())]
        rowids = {loan: transaction.all(self._sql.delete, loan.key)[0] for loan in swapped}
        for loan, now in edited.items():
            if loan in rowids:
                transaction.first(self._sql.insert_rowid, (*rowids[loan], *now))
            else:
                transaction.first(self._sql.update, (*now, *loan.key))
            del self._lent[loan.key]
            loan.key, loan.stored = table.key_of(now) or loan.key, now
            self._lent[loan.key] = loan

    def _reload(self, loan: _Loan) -> None:
        if (found := self._find(loan.key)) is None:
            del self._lent[loan.key]
            return
        for index, column in enumerate(self._table.columns):
            if loan.stored[index : index + 1] != found[1][index : index + 1]:  # others keep their identity
                loan.held[0][column.name] = column.decode(found[1][index])
        loan.stored = found[1]

    def _find(self, key: Any) -> tuple[Row, Row] | None:
        found = self._transaction.first(self._sql.select, key if isinstance(key, tuple) else (key,))
        return None if found is None else (found[: self._width], found[self._width :])

    def _encode(self, row: dict[str, Any]) -> Row:
        names = self._table.names
        for name in row.keys() - names:
            raise UnknownNameError(f"{self._table.name} has no field {name!r}. {suggest(name, names)}")
        return self._table.encode(row if len(row) == len(names) else coerce(row, self._table.validator.schema))
