"""Building an environment's database from its declaration."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import apsw

from envsched_gym.errors import ToolError
from envsched_gym.sources.sql.database.shared import Database
from envsched_gym.sources.sql.database.statement import Statement
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.spec.files.records import Record
from envsched_gym.spec.files.source import Faults, Where, brief
from envsched_gym.spec.models import RowsSpec, TableSpec
from envsched_gym.spec.rows import file_records, inline_records, typed_rows
from envsched_gym.spec.tables import Row, Table, build_table

_INDEX_FROM_ROWS = 128  # below this, a scan is as quick


def create_database(state: Mapping[str, TableSpec], where: Where) -> Database:
    faults, tables = Faults(), {}
    for name in state:
        with faults.gather():
            tables[name] = build_table(name, state, where / name)
    faults.raise_any()
    try:
        return Database(tables)
    except (apsw.Error, ValueError) as error:
        raise where.error(f"These tables cannot be created: {error}. Names must differ by more than case.") from None


def populate(
    database: Database, state: Mapping[str, TableSpec], constants: Mapping[str, Any], where: Where, faults: Faults
) -> bool:
    """Insert the starting rows, and tell whether all were sound.

    A bad row goes to `faults`; a source that cannot be read is raised.
    """
    placed: dict[str, list[tuple[Where, Row]]] = {name: [] for name in state}
    faults_before = len(faults)
    for name, spec in state.items():
        if spec.rows is not None:
            table = database.tables[name]
            with Transaction(database, loading=True) as transaction:
                database.changes = None
                records = _records(transaction, table, spec.rows, constants, where / name / "rows")
                placed[name] = _insert(transaction, table, typed_rows(table, records, faults))
                database.commit()
                database.keys.start = database.keys.marks
    for name, rows in placed.items() if len(faults) == faults_before else ():  # else a target may be missing
        _check_references(database, database.tables[name], rows, faults)
    return len(faults) == faults_before


def add_indexes(database: Database, statements: Iterable[Statement], growth: int = 0) -> None:
    """In tables that are large enough to gain, index references and what the statements look rows up by.

    SQLite's planner says which those are, when it is offered every index on an empty copy. Each table is taken
    to have `growth` more rows than it has.
    """
    offers = [
        (name, column)
        for name, table in database.tables.items()
        if database.connection.execute(database.sql[name].count).get + growth >= _INDEX_FROM_ROWS
        for column in table.columns
        if not (column.spec.unique or column.nested or [column.name] == table.key_names[:1])
    ]
    if not offers:
        return
    trial = Database(database.tables)
    for name, column in offers:
        trial.index(name, column.name)
    plans = "\n".join(row[-1] for each in statements for row in trial.explain(each, as_plan=True))
    for name, column in offers:
        if column.spec.ref or f"INDEX {name}.{column.name} ({column.name}=?" in plans:
            database.index(name, column.name)


def _records(
    transaction: Transaction, table: Table, spec: RowsSpec, constants: Mapping[str, Any], where: Where
) -> Iterable[Record]:
    if spec.file is not None:
        return file_records(table, spec.file, Path(where.file).parent, where / "file")
    if spec.query is None:
        return inline_records(table, spec.values or [], where)
    where /= "query"
    query = transaction.database.compiler.query(spec.query, constants, where)
    try:
        rows = transaction.all(query.sql, constants)
    except ToolError as error:
        raise where.error(f"The query for the rows of {table.name} failed. {error}") from None
    return ((where, record) for record in query.records(rows))


def _insert(transaction: Transaction, table: Table, rows: Iterable[tuple[Where, Row]]) -> list[tuple[Where, Row]]:
    keys, inserted = transaction.database.keys, []
    insert = transaction.database.sql[table.name].insert + " RETURNING *" * table.generated
    for where, row in rows:
        try:
            if stored := transaction.first(insert, row):
                keys.note(table.name, None, stored)
        except ToolError as error:
            raise where.error(f"Bad row {brief(table.decode(row))}. {error} Change or remove it.") from None
        if table.refs:
            inserted.append((where, row))
    return inserted


def _check_references(database: Database, table: Table, rows: list[tuple[Where, Row]], faults: Faults) -> None:
    for index, target in table.refs.items():
        keys = {None, *(key for (key,) in database.connection.execute(database.sql[target].keys))}
        for where, row in [each for each in rows if each[1][index] not in keys][:3]:
            faults.add(where, f"{table.name}.{table.names[index]} is {brief(row[index])}, which is not in {target}.")
