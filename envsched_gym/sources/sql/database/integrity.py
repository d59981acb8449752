"""What SQLite does not check for us after a call: fields' schemas, and references.

Native foreign keys would fire while an episode's changes are replayed, in an order that no call ever saw.
"""

import orjson

from envsched_gym.errors import ToolError
from envsched_gym.sources.sql.database.statement import may_be_deep
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import brief
from envsched_gym.spec.tables import Row, Table
from envsched_gym.spec.values import too_deep


def check_integrity(transaction: Transaction) -> None:
    if len(transaction.changes) > limits.CHANGED_ROWS:
        raise ToolError(f"A call may change at most {limits.CHANGED_ROWS:,} rows.")
    database = transaction.database
    for (name, _), (before, after) in transaction.changes.items():
        table, sql = database.tables[name], database.sql[name]
        if after is not None:
            if written := [at for at in sql.unenforced if before is None or before[at] != after[at]]:
                _check_fields(table, after, written)
            if table.refs:
                _check_references(transaction, table, before, after)
        if before is not None and sql.referrers and (after is None or table.key_of(after) != table.key_of(before)):
            _check_unreferred(transaction, table, table.key_of(before))


def _check_fields(table: Table, row: Row, written: list[int]) -> None:
    try:
        record = table.decode(row)
        large = [record[table.names[at]] for at in written if isinstance(row[at], str) and may_be_deep(row[at])]
        deep = large and any(isinstance(each, dict | list) and too_deep(each) for each in large)
        problem = f"a field may nest at most {limits.NESTING} levels deep" if deep else table.validator.problem(record)
    except orjson.JSONDecodeError:
        problem = "an array or object field needs JSON"
    if problem:
        raise ToolError(f"Not allowed in {table.name}: {problem}.")


def _check_references(transaction: Transaction, table: Table, before: Row | None, row: Row) -> None:
    for index, target in table.refs.items():
        changed = row[index] is not None and (before is None or before[index] != row[index])
        if changed and transaction.first(transaction.database.sql[target].select, (row[index],)) is None:
            raise ToolError(f"Unknown {table.names[index]}: there is no {brief(row[index])} in {target}.")


def _check_unreferred(transaction: Transaction, table: Table, key: Row) -> None:
    sql = transaction.database.sql[table.name]
    for referrer, query in sql.referrers:
        if transaction.first(query, key) and not transaction.first(sql.select, key):
            raise ToolError(f"Cannot remove {brief(key[0])} from {table.name}: {referrer} still refers to it.")
