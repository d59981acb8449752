"""Changed rows in a canonical form, in which two outcomes are equal exactly when they mean the same."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from envsched_gym.runtime.database import Changes
from envsched_gym.spec.models import FieldSpec
from envsched_gym.spec.tables import Row, Table

Fields = dict[str, Any]
"""A row's compared fields. Each is a scalar or a `_Token`."""


class _Token(NamedTuple):
    """Stands for a value that is nested, free or generated."""

    text: str


class Effect(NamedTuple):
    """What happened to one row. None stands for no row."""

    table: str
    key: str
    """Empty where rows are known by their content."""
    before: Fields | None
    after: Fields | None

    @property
    def altered(self) -> list[str]:
        """The fields that an update changed."""
        if self.before is None or self.after is None:
            return []
        return [name for name, value in self.after.items() if self.before[name] != value]


Effects = dict[tuple[Any, ...], Effect]
"""By an identity that does not depend on generated keys."""


def effects_of(changes: Changes, tables: Mapping[str, Table]) -> Effects:
    keyed: dict[tuple[str, Row], list[Row | None]] = defaultdict(lambda: [None, None])
    for (name, rowid), rows in changes.items():
        for side, row in enumerate(rows):
            if row is not None:  # a row that is deleted and inserted again has two rowids, but one key
                keyed[name, tables[name].key_of(row) or (rowid, side)][side] = row
    new = {at: after for at, (before, after) in keyed.items() if after and not before and tables[at[0]].generated}
    names = _NewRowNames(tables, new, [(name, after) for (name, _), (_, after) in keyed.items() if after])

    effects: Effects = {}
    by_content: Counter[tuple[str, tuple[tuple[str, Any], ...], str]] = Counter()
    for (name, key), (before, after) in keyed.items():
        table = tables[name]
        first, last = (
            before and names.fields(table, before),
            after and names.fields(table, after, before or ()),
        )
        if (name, key) in new or not table.key:
            content = tuple((last if after else first or {}).items())  # type: ignore[union-attr]
            by_content[name, content, names.twin_mark(name, key)] += 1 if after else -1
        elif first != last:
            label = ", ".join(shown((last or first or {})[part]) for part in table.key_names)
            effects[name, label] = Effect(name, label, first or None, last or None)
    for (name, content, mark), net in by_content.items():
        sides = (None, dict(content)) if net > 0 else (dict(content), None)
        effects |= {(name, content, mark, net > 0, copy): Effect(name, "", *sides) for copy in range(abs(net))}
    return effects


class _NewRowNames:
    """Names each new row with a generated key by its content, for use wherever that key would stand."""

    def __init__(
        self, tables: Mapping[str, Table], new: dict[tuple[str, Row], Row], written: list[tuple[str, Row]]
    ) -> None:
        self._tables = tables
        self._new = new
        self._names: dict[tuple[str, Row], str] = {}
        self._marks: dict[tuple[str, Row], str] = {}
        counts = Counter(map(self._name, new))
        twins = {at for at in new if counts[self._names[at]] > 1}
        referrers = defaultdict(list)  # rows of equal content are told apart by what refers to them
        for name, row in written if twins else ():
            for index, target in tables[name].refs.items():
                if (target, (row[index],)) in twins:
                    referrers[target, (row[index],)].append(f"{name}.{index} {self.fields(tables[name], row, ())}")
        self._marks = {at: str(sorted(rows)) for at, rows in referrers.items()}

    def twin_mark(self, table: str, key: Row) -> str:
        return self._marks.get((table, key), "")

    def _name(self, at: tuple[str, Row], depth: int = 0) -> str:
        fields = self.fields(self._tables[at[0]], self._new[at], (), depth + 1) if depth < 4 else {}
        name = f"<new {at[0]} {show(fields)}>"
        return self._names.setdefault(at, name) if depth == 0 else name

    def fields(self, table: Table, row: Row, was: Row | None = None, depth: int = 0) -> Fields:
        """`was` is the row that this one replaces: () for none, and None if this is itself a starting row."""
        result = dict(zip(table.names, row, strict=True))
        for index, column in table.inexact:
            name, spec, stored = column.name, column.spec, row[index]
            if spec.compare == "ignore" or (spec.generated and (table.name, (stored,)) in self._new):
                del result[name]
            elif spec.ref and was is not None and (at := (spec.ref, (stored,))) in self._new:
                result[name] = _Token(self._name(at, depth))
            elif spec.compare == "nonempty" and _filled(column.decode(stored)):
                rewritten = was is not None and was[index : index + 1] != (stored,)
                result[name] = _Token("<new text>" if rewritten else "<text>")
            else:
                value = _canonical(column.decode(stored), spec)
                result[name] = _Token(_json(value)) if column.nested else value
        return result


def show(fields: Fields) -> str:
    return "{" + ", ".join(f"{name}: {shown(value)}" for name, value in fields.items()) + "}"


def shown(value: Any) -> str:
    return value.text if isinstance(value, _Token) else _json(value)


def _json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def _filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


def _canonical(value: Any, spec: FieldSpec | None) -> Any:
    if spec and spec.compare != "exact":
        return "<text>" if spec.compare == "nonempty" and _filled(value) else None
    if isinstance(value, float):
        rounded = value if value.is_integer() else float(f"{round(value, 12):.12g}")
        return int(rounded) if rounded.is_integer() and abs(rounded) < 2**63 else rounded
    if isinstance(value, list):
        items = [_canonical(item, spec.items if spec else None) for item in value]
        return sorted(items, key=_json) if spec and spec.unordered else items
    if isinstance(value, dict):
        declared = (spec and spec.fields) or {}
        parts = {name: _canonical(item, declared.get(name)) for name, item in value.items()}
        return {name: item for name, item in parts.items() if item is not None or name not in declared}
    return value
