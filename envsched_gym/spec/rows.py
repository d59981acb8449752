"""A table's starting rows, typed and checked."""

import difflib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from envsched_gym.errors import SpecError, suggest
from envsched_gym.spec.files.records import Record, read_records
from envsched_gym.spec.files.source import Faults, Where, brief
from envsched_gym.spec.tables import Row, Table
from envsched_gym.spec.values import coerce

_MOST_FAULTS = 10  # for one table; the rest are likely to be more of the same
_HINTS = {
    'type "integer"': "Write a whole number, without separators or units.",
    '"number"': "Write a number with a decimal point, and without separators or units.",
    '"date"': "Write it as YYYY-MM-DD, which cannot mean two days.",
    "required property": "Fill it in, or give the field a default or `optional: true`.",
    'type "array"': 'Write it as JSON, such as ["a", "b"].',
}


def file_records(table: Table, name: str, folder: Path, where: Where) -> Iterator[Record]:
    path = (folder / name.replace("\0", "")).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise where.error(f"{name!r} is outside the environment's folder. Move it there.")
    if not path.is_file():
        raise where.error(f"There is no file {name!r}. {suggest(name, (each.name for each in folder.iterdir()))}")
    return _without_other_columns(table, read_records(path, table.names))


def _without_other_columns(table: Table, records: Iterable[Record]) -> Iterator[Record]:
    """A file may have more columns than the table, unless one could be a field's under another name."""
    known, unfilled = set(table.names), set(table.names)
    others: dict[str, Where] = {}
    for where, record in records:
        unfilled -= record.keys()
        for name in record.keys() - known:
            others.setdefault(name, where)
            if difflib.get_close_matches(name, known - record.keys()):
                raise _no_field(table, name, where)
            del record[name]
        yield where, record
    if unfilled and others:
        name, where = next(iter(others.items()))
        raise where.error(f"{table.name} has no field {name!r}, and no row fills {min(unfilled)!r}. Rename the column.")


def _no_field(table: Table, name: str, where: Where) -> SpecError:
    return where.error(f"{table.name} has no field {name!r}. {suggest(name, table.names)}")


def inline_records(table: Table, values: list[Any], where: Where) -> Iterator[Record]:
    for index, row in enumerate(values):
        if isinstance(row, list) and len(row) == len(table.names):
            row = dict(zip(table.names, row, strict=True))
        if not isinstance(row, dict):
            raise (where / index).error(
                f"A row of {table.name} is a mapping, or a list of {len(table.names)} values "
                f"({', '.join(table.names)}), but found {brief(row)}. Quote text that holds a comma."
            )
        yield where / index, row


def typed_rows(table: Table, records: Iterable[Record], faults: Faults) -> Iterator[tuple[Where, Row]]:
    """The records that fit the table. The others go to `faults`."""
    known, refused = set(table.names), 0
    for where, record in records:
        for name in record.keys() - known:
            raise _no_field(table, name, where)
        row = coerce(record, table.validator.schema, loose=True)
        if (problem := table.validator.problem(row)) is None:
            yield where, table.encode(row)
            continue
        hints = [hint for sign, hint in _HINTS.items() if sign in problem]
        faults.add(where, " ".join([f"Bad row in {table.name}: {problem}.", *hints]))
        if (refused := refused + 1) == _MOST_FAULTS:
            raise where.error(f"Stopped reading {table.name} after {refused} bad rows.")
