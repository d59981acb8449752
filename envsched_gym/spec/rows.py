"""A table's starting rows, typed and checked."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from envsched_gym.errors import SpecError, suggest
from envsched_gym.spec.files.records import Record, read_records
from envsched_gym.spec.files.source import Faults, Where, brief
from envsched_gym.spec.tables import Row, Table
from envsched_gym.spec.values import Plain, coerce

_MOST_FAULTS = 10  # for one table; the rest are likely to be more of the same
_KEY_LIKE = re.compile(r"(?i)(id|key|code|ref|no\.?|nr|number|#)$")
_HINTS = {
    'type "integer"': "Write a whole number, without separators or units.",
    '"number"': "Write a number with a decimal point, and without separators or units.",
    '"datetime"': "Write it as YYYY-MM-DDTHH:MM, with an offset such as +02:00 unless it is in UTC.",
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
    return _without_other_columns(table, read_records(path, table.names, partial(_key_from_name, table)))


def _key_from_name(table: Table, name: str) -> dict[str, Any]:
    fits = len(table.key) == 1 and (table.columns[table.key[0]].type != "integer" or name.lstrip("-").isdecimal())
    return {table.key_names[0]: Plain(name)} if fits else {}


def _without_other_columns(table: Table, records: Iterable[Record]) -> Iterator[Record]:
    """A file may have more columns than the table, unless one could be a field's under another name."""
    known, unfilled, required = set(table.names), set(table.names), set(table.validator.schema["required"])
    others: dict[str, Where] = {}
    beside: dict[str, set[str]] = defaultdict(set)
    for where, record in records:
        unfilled -= record.keys()
        for name in record.keys() - known:
            if (missing := required - record.keys()) and difflib.get_close_matches(name, missing):
                raise _no_field(table, name, where)
            others.setdefault(name, where)
            beside[name] |= record.keys()
            del record[name]
        yield where, record
    for name, where in others.items():
        if difflib.get_close_matches(name, known - beside[name]):
            raise _no_field(table, name, where)
        if suspects := unfilled - set(table.key_names if table.generated and not _KEY_LIKE.search(name) else ()):
            raise where.error(
                f"{table.name} has no field {name!r}, and no row fills {min(suspects)!r}. Rename the column."
            )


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
