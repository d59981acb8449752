"""A table's starting rows, typed and checked."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from envsched_gym.errors import suggest
from envsched_gym.spec.records import Record, read_records
from envsched_gym.spec.source import Faults, Where, brief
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
    return read_records(path, table.names)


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
            raise where.error(f"{table.name} has no field {name!r}. {suggest(name, table.names)}")
        row = coerce(record, table.validator.schema, loose=True)
        if (problem := table.validator.problem(row)) is None:
            yield where, table.encode(row)
            continue
        hints = [hint for sign, hint in _HINTS.items() if sign in problem]
        faults.add(where, " ".join([f"Bad row in {table.name}: {problem}.", *hints]))
        if (refused := refused + 1) == _MOST_FAULTS:
            raise where.error(f"Stopped reading {table.name} after {refused} bad rows.")
