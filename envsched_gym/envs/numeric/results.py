"""What a tool's result shows: its values, how its rows differ, and facts that bear on the next call."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from envsched_gym.envs.numeric.values import Scalar, Value, key_of, kind_of, looks, read_text

MAX_ROWS = 32
"""Later rows of a list are not read."""

Cells = list[tuple[str, Any]]
"""Field names with their scalars. Nested objects are flattened, and the elements of an array share its name."""

Anchors = tuple[tuple[str, Scalar], ...]
"""Named values from elsewhere in the episode, against which a result's cells are compared."""

_ORDERED = ("number", "date", "time")


class Row(NamedTuple):
    own: frozenset[Scalar]
    """Keys that no other row of its list has. Once one is used in a call, the row has been dealt with."""
    traits: frozenset[str]


class Reading(NamedTuple):
    values: dict[Scalar, Value]
    facts: str
    rows: tuple[Row, ...] = ()
    anchors: Anchors = ()
    """The cells outside any list."""


@lru_cache(1 << 16)
def read_result(tool: str, text: str, anchors: Anchors) -> Reading:
    """Read the JSON of a call that succeeded."""
    lists: list[list[Cells]] = []
    record = list(_flatten(tool, orjson.loads(text), lists))
    facts = {trait for cell in record for trait in _cell_traits(*cell, (*anchors, *_scalars(record)))}
    values = {value.key: value for value in _values(tool, record, "", "")}
    rows = []
    for table in lists:
        facts.add(f"{tool}:rows={min(len(table), 3)}")
        traits = _row_traits(table, anchors)
        common = frozenset.intersection(*traits)
        facts.update(f"all:{trait}" for trait in common)
        counts = Counter(key for cells in table for key in {key for _, key in _scalars(cells)})
        for place, (cells, own, ranks) in enumerate(zip(table, traits, _ranks(table), strict=True)):
            position = ["first"] * (place == 0) + ["last"] * (place == len(table) - 1)
            topic = " ".join(rank for rank in ranks if rank.startswith(("min:", "max:")))
            for value in _values(tool, cells, " ".join([*sorted(own - common), *ranks, *position]), topic):
                values.setdefault(value.key, value)
            rows.append(Row(frozenset(key for _, key in _scalars(cells) if counts[key] == 1), own))
    return Reading(values, " ".join(sorted(facts)), tuple(rows), _scalars(record))


def read_error(text: str) -> Reading:
    """Read the JSON of a call that failed."""
    passage = read_text(str(orjson.loads(text)["error"]), "error")
    return Reading(passage.values, f"error {passage.cue}")


def _flatten(name: str, data: Any, lists: list[list[Cells]]) -> Iterator[tuple[str, Any]]:
    """Yield the cells of `data`, and move each list of objects in it to `lists`."""
    if isinstance(data, dict):
        for field, inner in data.items():
            yield from _flatten("_".join(field.split()), inner, lists)
    elif not isinstance(data, list):
        yield name, data
    elif not data:
        yield name, None
    elif isinstance(data[0], dict):
        lists.append([list(_flatten(name, row, lists)) for row in data[:MAX_ROWS]])
    else:
        for element in data[:MAX_ROWS]:
            yield from _flatten(name, element, lists)


def _is_value(cell: Any) -> bool:
    return not (cell is None or isinstance(cell, bool) or cell == "")


def _scalars(cells: Cells) -> Anchors:
    return tuple((name, key_of(cell)) for name, cell in cells if _is_value(cell))


def _values(tool: str, cells: Cells, row: str, topic: str) -> Iterator[Value]:
    """One value for each distinct key, with the traits of every field that holds it."""
    fields: dict[Scalar, list[str]] = {}
    texts = {}
    for name, cell in cells:
        if _is_value(cell):
            fields.setdefault(key := key_of(cell), []).append(name)
            texts[key] = str(cell)
    siblings = frozenset(fields)
    for key, names in fields.items():
        text, labels = texts[key], " ".join(f"field:{name}" for name in names)
        origin = f"{labels} {tool}.{names[0]} {looks(text)}"
        yield Value(key, text, kind_of(text), " ".join(names), origin, row, f"{labels} {topic}", siblings)


def _cell_traits(name: str, cell: Any, anchors: Anchors) -> Iterator[str]:
    if not _is_value(cell):
        yield f"{name}={cell}"
        return
    key, kind = key_of(cell), kind_of(str(cell))
    yield f"{name}={cell}" if kind == "word" or key == 0 else f"has:{name}"
    for other, anchor in anchors:
        if anchor == key:
            if other != name:
                yield f"{name}=={other}"
        elif kind in _ORDERED and kind_of(str(anchor)) == kind:
            yield f"{name}{'>' if key > anchor else '<'}{other}"  # type: ignore[operator]


def _row_traits(table: list[Cells], anchors: Anchors) -> list[frozenset[str]]:
    return [frozenset(trait for cell in cells for trait in _cell_traits(*cell, anchors)) for cells in table]


def _ranks(table: list[Cells]) -> list[list[str]]:
    """For each row, where it stands in every column that has an order, counted from both ends."""
    columns: dict[tuple[str, str], dict[int, Any]] = {}
    for place, cells in enumerate(table):
        for name, key in _scalars(cells):
            if (kind := kind_of(str(key))) in _ORDERED:
                columns.setdefault((name, kind), {})[place] = key
    ranks: list[list[str]] = [[] for _ in table]
    for (name, _), column in columns.items():
        if len(order := sorted(set(column.values()))) > 1:
            for place, key in column.items():
                below = order.index(key)
                for end, rank in ("min", below), ("max", len(order) - 1 - below):
                    if rank < 3:
                        ranks[place].append(f"{end}{rank or ''}:{name}")
    return ranks
