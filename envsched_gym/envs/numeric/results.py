"""What a tool's result shows: its values, how its rows differ, and facts that bear on the next call."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import Any, NamedTuple

import orjson

from envsched_gym.envs.numeric.values import Scalar, Value, find_values, key_of, kind_of, looks

MAX_ROWS = 32
"""Later elements of a list are not read."""

Anchors = tuple[tuple[str, Scalar], ...]
"""Named values from elsewhere in the episode, against which a result's cells are compared."""

_ORDERED = ("number", "date", "time")


class Row(NamedTuple):
    keys: frozenset[Scalar]
    """Without those that every row of its list has."""
    own: frozenset[Scalar]
    """Those that no other row has. Once one is used in a call, the row has been dealt with."""
    traits: frozenset[str]
    """What the row adds to the facts until then."""


class Reading(NamedTuple):
    values: dict[Scalar, Value]
    facts: str
    rows: tuple[Row, ...] = ()
    anchors: Anchors = ()
    """The cells outside any list."""


class _Cell(NamedTuple):
    """A scalar with its field's name. The elements of an array share one."""

    name: str
    key: Scalar
    text: str
    kind: str
    """Empty for null, true, false and "", which are facts but not values."""


@lru_cache(1 << 16)
def read_result(tool: str, text: str, context: tuple[Anchors, ...]) -> Reading:
    """Read the JSON of a call that succeeded."""
    lists: list[list[list[_Cell]]] = []
    record = list(_flatten(tool, orjson.loads(text), lists))
    own = tuple((cell.name, cell.key) for cell in record if cell.kind)
    yardstick = _Yardstick((*chain.from_iterable(context), *own))
    facts = yardstick.traits(record)
    values = {value.key: value for value in _values(tool, record, "", "")}
    rows: list[Row] = []
    for table in lists:
        traits = list(map(yardstick.traits, table))
        common = set.intersection(*traits)
        facts |= {f"{tool}:rows={min(len(table), 3)}", *(f"all:{trait}" for trait in common)}
        rows += _rows(table, traits)
        for cells, each, ranks in zip(table, traits, _ranks(table), strict=True):
            extremes = " ".join(rank for rank in ranks if rank.startswith(("min:", "max:")))
            for value in _values(tool, cells, " ".join([*sorted(each - common), *ranks]), extremes):
                values.setdefault(value.key, value)
    return Reading(values, " ".join(sorted(facts)), tuple(rows), tuple((f"^{name}", key) for name, key in own))


def read_error(text: str) -> Reading:
    """Read the JSON of a call that failed."""
    passage = find_values(str(orjson.loads(text)["error"]), "error")
    return Reading(passage.values, f"error {passage.cue}")


class _Yardstick:
    def __init__(self, anchors: Anchors) -> None:
        self._equal: dict[Scalar, list[str]] = {}
        self._ordered: dict[str, list[tuple[str, Any]]] = {}
        for name, key in anchors:
            self._equal.setdefault(key, []).append(name)
            if (kind := _kind(key)) in _ORDERED:
                self._ordered.setdefault(kind, []).append((name, key))

    def traits(self, cells: list[_Cell]) -> set[str]:
        """Each cell's flag or word, and which anchors it equals or exceeds."""
        found = set()
        for name, key, text, kind in cells:
            found.add(f"{name}={text}" if kind in ("", "word") or key == 0 else f"has:{name}")
            if kind:
                found.update(f"{name}=={other}" for other in self._equal.get(key, ()) if other != name)
                found.update(f"{name}>{other}" for other, anchor in self._ordered.get(kind, ()) if key > anchor)
        return found


def _kind(key: Scalar) -> str:
    return kind_of(key) if isinstance(key, str) else "number"


def _flatten(name: str, data: Any, lists: list[list[list[_Cell]]]) -> Iterator[_Cell]:
    """Yield the cells of `data`, and move each list of objects in it to `lists`."""
    if isinstance(data, dict):
        for field, inner in data.items():
            yield from _flatten("_".join(field.split()), inner, lists)
    elif data is None or isinstance(data, bool) or data in ("", []):
        yield _Cell(name, "", str(data), "")
    elif not isinstance(data, list):
        yield _Cell(name, key := key_of(data), str(data), _kind(key))
    elif isinstance(data[0], dict):
        lists.append([list(_flatten(name, row, lists)) for row in data[:MAX_ROWS]])
    else:
        for element in data[:MAX_ROWS]:
            yield from _flatten(name, element, lists)


def _values(tool: str, cells: list[_Cell], row: str, extremes: str) -> Iterator[Value]:
    """One value for each distinct key, with the names of all the fields that hold it."""
    holders: dict[Scalar, list[_Cell]] = {}
    for cell in cells:
        if cell.kind:
            holders.setdefault(cell.key, []).append(cell)
    for (name, key, text, kind), *others in holders.values():
        names = " ".join([name, *(other.name for other in others)])
        labels = "field:" + names.replace(" ", " field:")
        bags = names, f"{labels} {tool}.{name} {looks(text)}", row, f"{labels} {extremes}"
        yield Value(key, text, kind, *map(intern, bags))


def _rows(table: list[list[_Cell]], traits: list[set[str]]) -> Iterator[Row]:
    keys = [{cell.key for cell in cells if cell.kind} for cells in table]
    counts = Counter(chain.from_iterable(keys))
    for held, each in zip(keys, traits, strict=True):
        yield Row(
            frozenset(key for key in held if counts[key] < max(len(table), 2)),
            frozenset(key for key in held if counts[key] == 1),
            frozenset(f"left:{trait}" for trait in each if ">" not in trait and not trait.startswith("has:")),
        )


def _ranks(table: list[list[_Cell]]) -> list[list[str]]:
    """Where each row stands in the list and in every column that has an order, counted from both ends."""
    columns: dict[tuple[str, str], dict[int, Any]] = {}
    for place, cells in enumerate(table):
        for name, key, _, kind in cells:
            if kind in _ORDERED:
                columns.setdefault((name, kind), {})[place] = key
    ranks: list[list[str]] = [[] for _ in table]
    ranks[0].append("first")
    ranks[-1].append("last")
    for (name, _), column in columns.items():
        if len(order := sorted(set(column.values()))) > 1:
            for place, key in column.items():
                below = order.index(key)
                ends = ("min", below), ("max", len(order) - 1 - below)
                ranks[place] += [f"{end}{rank or ''}:{name}" for end, rank in ends if rank < 3]
    return ranks
