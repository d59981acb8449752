"""An author's SQL, checked once at load without being run."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import apsw
import orjson

from envsched_gym.errors import suggest
from envsched_gym.sources.sql.database.sandbox import Footprint, Sandbox
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import Where, brief
from envsched_gym.spec.tables import Row, Table
from envsched_gym.spec.text import unknown_name
from envsched_gym.spec.values import too_deep

Decoder = Callable[[Any], Any]

_BLANK = r"(?>(?:\s|;|--[^\n]*|/\*.*?\*/)*)"
_FIRST_WORD = re.compile(rf"{_BLANK}(\w*)", re.DOTALL)
_NOTHING = re.compile(_BLANK, re.DOTALL)
_QUERIES = {"SELECT", "WITH", "VALUES"}
_WRITES = {"INSERT", "UPDATE", "DELETE", "REPLACE"}
_DATE_FUNCTIONS = {"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff"}
_CLOCK = re.compile(r"'(now|localtime|utc)'", re.IGNORECASE)
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_REPEATABLE = "Episodes must repeat exactly: keep the date in a constant, and derive variety from the rows."


@dataclass(frozen=True, slots=True)
class Statement:
    sql: str
    names: frozenset[str]
    columns: tuple[str, ...]
    decoders: tuple[tuple[str, Decoder], ...]
    reads: frozenset[str]
    writes: frozenset[str]
    computed: frozenset[str]
    """The columns that are no table's."""
    renamed: dict[str, str]
    """For each column that repeats an earlier one's name, its new name and that one."""

    def decode(self, row: Row) -> dict[str, Any]:
        """A result row as the agent sees it, with booleans and nested values restored."""
        record = dict(zip(self.columns, row))  # noqa: B905 (the keyword costs as much as the rest)
        for name, decoder in self.decoders:
            record[name] = decoder(record[name])
        return record

    def records(self, rows: list[Row]) -> Iterator[dict[str, Any]]:
        """For loading. A repeated column that never differs from the first, such as the key of a join, is left out."""
        place = self.columns.index
        same = [new for new, old in self.renamed.items() if all(row[place(new)] == row[place(old)] for row in rows)]
        for record in map(self.decode, rows):
            for name in same:
                del record[name]
            yield record


def may_be_deep(json: str) -> bool:
    """Whether it has enough brackets to nest past the limit."""
    return len(json) > 2 * limits.NESTING and json.count("[") + json.count("{") > limits.NESTING


def _nested(value: Any) -> Any:
    if isinstance(value, str) and value[:1] in ("[", "{"):
        try:
            parsed = orjson.loads(value)
            return value if may_be_deep(value) and too_deep(parsed) else parsed
        except orjson.JSONDecodeError:
            pass
    return value


def _boolean(value: Any) -> Any:
    return bool(value) if value in (0, 1) else value


_DECODERS: dict[str, Decoder] = {"array": _nested, "object": _nested, "boolean": _boolean}


def first_word(sql: str) -> str:
    found = _FIRST_WORD.match(sql)
    return found[1].upper() if found else ""


def _named_apart(description: Any) -> tuple[dict[str, str | None], dict[str, str]]:
    """Each result column's `table.column` under a name of its own, and the names that had to be made up."""
    origins: dict[str, str | None] = {}
    renamed, written = {}, {column[0] for column in description}
    for name, _, _, table, column in description:
        own = name
        if name in origins:
            others = chain([f"{table}_{name}"] if table else (), (f"{name}_{number}" for number in count(2)))
            own = next(each for each in others if each not in origins and each not in written)
            renamed[own] = name
        origins[own] = table and f"{table}.{column}"
    return origins, renamed


class Compiler:
    """Turns SQL into statements. `known` are the `$names` in scope, or None for any."""

    def __init__(self, sandbox: Sandbox, tables: Mapping[str, Table]) -> None:
        self._sandbox = sandbox
        self._tables = tables
        self._types = {f"{name}.{each.name}": each.type for name, table in tables.items() for each in table.columns}

    def script(self, sql: str, known: Collection[str] | None, where: Where) -> list[Statement]:
        statements = []
        while not _NOTHING.fullmatch(sql):
            statements.append(self._first(sql, known, where))
            sql = sql[len(statements[-1].sql) :]
        return statements

    def statement(self, sql: str, known: Collection[str] | None, where: Where) -> Statement:
        statements = self.script(sql, known, where)
        if len(statements) != 1:
            raise where.error(f"Expected one SQL statement, but found {len(statements)}. Give each its own step.")
        return statements[0]

    def query(self, sql: str, known: Collection[str], where: Where) -> Statement:
        statement = self.statement(sql, known, where)
        if statement.writes:
            raise where.error(f"{brief(sql)} changes the state, but only a query may stand here.")
        return statement

    def condition(self, sql: str, known: Collection[str], where: Where) -> Statement:
        is_query = first_word(sql) in _QUERIES | _WRITES
        return self.query(sql if is_query else f"SELECT 1 WHERE ({sql}\n)", known, where)

    def _first(self, sql: str, known: Collection[str] | None, where: Where) -> Statement:
        if first_word(sql) not in _QUERIES | _WRITES:
            raise where.error(f"SQL must start with SELECT, WITH, INSERT, UPDATE or DELETE, but found {brief(sql)}.")
        text, names, description = self._prepare(sql, where)
        footprint = self._sandbox.footprint
        if footprint.functions & _DATE_FUNCTIONS and (clock := _CLOCK.search(text)):
            raise where.error(f"{clock[0]} reads the clock or the time zone. {_REPEATABLE}")
        if known is not None:
            for name in sorted(names - set(known)):
                raise where.error(unknown_name(name, known))
            if quoted := [each for each in _QUOTED.findall(text) if each.strip("%") in {f"${n}" for n in known}]:
                raise where.error(
                    f"Nothing is bound inside quotes, as in '{quoted[0]}'. Drop the quotes, and join text with ||."
                )
        origins, renamed = _named_apart(description)
        computed = frozenset(name for name, origin in origins.items() if origin is None)
        reads, writes = frozenset(footprint.reads), frozenset(footprint.writes)
        return Statement(
            text, names, tuple(origins), self._decoders(origins, footprint), reads, writes, computed, renamed
        )

    def _prepare(self, sql: str, where: Where) -> tuple[str, frozenset[str], Any]:
        """The first statement's text, names and result columns."""
        seen: list[Any] = []

        def stop(cursor: apsw.Cursor, text: str, _: object) -> bool:
            seen.extend((text, cursor.description_full))
            return False

        bindings: dict[str, None] = defaultdict(lambda: None)
        self._sandbox.footprint = Footprint()
        cursor = self._sandbox.connection.cursor()
        cursor.exec_trace = stop
        try:
            cursor.execute(sql, bindings, can_cache=False)
        except apsw.ExecTraceAbort:
            pass
        except (apsw.Error, ValueError) as error:
            raise where.error(self._explain(str(error), sql)) from None
        return seen[0], frozenset(bindings), seen[1]

    def _decoders(self, origins: dict[str, str | None], footprint: Footprint) -> tuple[tuple[str, Decoder], ...]:
        uses_json = any(name.startswith(("json", "->")) for name in footprint.functions) or any(
            self._types.get(column) in ("array", "object") for column in footprint.reads
        )
        computed = "array" if uses_json else ""
        kinds = {name: self._types.get(origin or "", computed) for name, origin in origins.items()}
        return tuple((name, _DECODERS[kind]) for name, kind in kinds.items() if kind in _DECODERS)

    def _explain(self, problem: str, sql: str) -> str:
        hint = f"In: {brief(' '.join(sql.split()))}"
        nested = {column.partition(".")[2] for column, kind in self._types.items() if kind == "object"}
        if (found := re.search(r"no such column: (\w+)\.(\w+)", problem)) and found[1] in nested:
            hint = f"Inside an object, write {found[1]} ->> '{found[2]}'."
        elif found := re.search(r'(?:no such column:|has no column named) "?(?:\w+\.)?(\w+)', problem):
            used = [table for name, table in self._tables.items() if name in sql] or self._tables.values()
            hint = suggest(found[1], dict.fromkeys(name for table in used for name in table.names))
        elif found := re.search(r"no such table: (\w+)", problem):
            hint = suggest(found[1], self._tables)
        elif "you supplied a dict" in problem:
            return "SQL takes values as $name, not as ?."
        elif "not authorized to use function" in problem:
            hint = _REPEATABLE
        return f"Bad SQL: {problem.rstrip('?.')}. {hint}"
