"""Tool schemas as trees of slots, and the order in which their values are asked for."""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from envsched_gym.envs.numeric.values import stems

MAX_ELEMENTS = 16
"""The longest list that can be built, a reply included."""


class Mark(Enum):
    """The answers that are not values."""

    STOP = "stop"
    """Leave an optional value out, or end a list."""
    OPEN = "open"
    """Give an optional list or object."""

    def __str__(self) -> str:
        return f"<{self.value}>"


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    """A place for a value. A tool is an object slot, and the final reply is an array slot."""

    name: str
    path: str
    """Unique within the environment, such as "lend.member_id"."""
    type: str
    optional: bool = False
    enum: tuple[Any, ...] = ()
    fields: Mapping[str, "Slot"] = field(default_factory=dict)
    element: "Slot | None" = None
    about: frozenset[str] = frozenset()
    """The stems of a tool's name and description."""
    opening: str = ""
    """The first word of that description."""

    def __str__(self) -> str:
        return self.path

    @property
    def label(self) -> str:
        return "_".join(self.name.split())

    @property
    def is_container(self) -> bool:
        return self.type in ("array", "object")


REPLY = Slot("reply", "<reply>", "array", element=Slot("reply", "<reply>", "any", optional=True))


def tool_slot(tool: Mapping[str, Any]) -> Slot:
    """The slot of an OpenAI function schema."""
    function = tool["function"]
    name = function["name"]
    slot = _slot(name, name, {"type": "object", **function.get("parameters", {})}, optional=False)
    description = function.get("description") or ""
    return replace(slot, about=stems(f"{name} {description}"), opening="".join(description.split()[:1]))


def fill(slot: Slot) -> Generator[Slot, Any, Any]:
    """Yield each slot that needs an answer, receive that answer, and return the finished value."""
    if not slot.is_container:
        return (yield slot)
    if slot.optional and (yield slot) is Mark.STOP:
        return Mark.STOP
    if slot.element is not None:
        elements: list[Any] = []
        while len(elements) < MAX_ELEMENTS and (element := (yield from fill(slot.element))) is not Mark.STOP:
            elements.append(element)
        return elements
    found = {}
    for name, inner in slot.fields.items():
        if (value := (yield from fill(inner))) is not Mark.STOP:
            found[name] = value
    return found


def spell(slot: Slot, value: Any) -> Iterator[Any]:
    """The answers with which `fill` builds `value`. None is a value that is left out."""
    if value is None and (slot.optional or not slot.is_container):
        yield Mark.STOP
    elif not slot.is_container:
        yield value
    else:
        yield from [Mark.OPEN] * slot.optional
        if slot.element is not None:
            for element in [*(value or ()), None][:MAX_ELEMENTS]:
                yield from spell(slot.element, element)
        for name, inner in slot.fields.items():
            yield from spell(inner, (value or {}).get(name))


def _slot(name: str, path: str, schema: Any, optional: bool) -> Slot:
    schema = _plain(schema)
    kind = schema.get("type", "object" if "properties" in schema else "array" if "items" in schema else "any")
    if kind == "array":
        return Slot(name, path, kind, optional, element=_slot(name, f"{path}[]", schema.get("items"), True))
    fields = {
        inner: _slot(inner, f"{path}.{'_'.join(inner.split())}", each, inner not in schema.get("required", ()))
        for inner, each in schema.get("properties", {}).items()
    }
    offered = [schema["const"]] if "const" in schema else schema.get("enum", [True, False] * (kind == "boolean"))
    return Slot(name, path, kind, optional, tuple(each for each in offered if each is not None), fields)


def _plain(schema: Any) -> dict[str, Any]:
    """The schema with one type: of several alternatives, the first that is not null."""
    if not isinstance(schema, dict):
        return {}
    alternatives = schema.get("anyOf") or schema.get("oneOf") or []
    if isinstance(schema.get("type"), list):
        alternatives = [schema | {"type": kind} for kind in schema["type"]]
    return next((each for each in map(_plain, alternatives) if each.get("type") != "null"), schema)
