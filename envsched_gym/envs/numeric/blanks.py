"""Tool schemas as trees of blanks, and the order in which their values are asked for."""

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
class Blank:
    """A place for a value. A tool is an object blank, and the final reply is an array blank."""

    name: str
    path: str
    """Unique within the environment, such as "lend.member_id"."""
    type: str
    optional: bool = False
    enum: tuple[Any, ...] = ()
    fields: Mapping[str, "Blank"] = field(default_factory=dict)
    element: "Blank | None" = None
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


REPLY = Blank("reply", "<reply>", "array", element=Blank("reply", "<reply>", "any", optional=True))


def tool_blank(tool: Mapping[str, Any]) -> Blank:
    """The blank of an OpenAI function schema."""
    function = tool["function"]
    name = function["name"]
    blank = _blank(name, name, {"type": "object", **function.get("parameters", {})}, optional=False)
    description = function.get("description") or ""
    return replace(blank, about=stems(f"{name} {description}"), opening="".join(description.split()[:1]))


def fill(blank: Blank) -> Generator[Blank, Any, Any]:
    """Yield each blank that needs an answer, receive that answer, and return the finished value."""
    if not blank.is_container:
        return (yield blank)
    if blank.optional and (yield blank) is Mark.STOP:
        return Mark.STOP
    if blank.element is not None:
        elements: list[Any] = []
        while len(elements) < MAX_ELEMENTS and (element := (yield from fill(blank.element))) is not Mark.STOP:
            elements.append(element)
        return elements
    found = {}
    for name, inner in blank.fields.items():
        if (value := (yield from fill(inner))) is not Mark.STOP:
            found[name] = value
    return found


def spell(blank: Blank, value: Any) -> Iterator[Any]:
    """The answers with which `fill` builds `value`. None is a value that is left out."""
    if value is None and (blank.optional or not blank.is_container):
        yield Mark.STOP
    elif not blank.is_container:
        yield value
    else:
        yield from [Mark.OPEN] * blank.optional
        if blank.element is not None:
            for element in [*(value or ()), None][:MAX_ELEMENTS]:
                yield from spell(blank.element, element)
        for name, inner in blank.fields.items():
            yield from spell(inner, (value or {}).get(name))


def _blank(name: str, path: str, schema: Any, optional: bool) -> Blank:
    schema = _plain(schema)
    kind = schema.get("type", "object" if "properties" in schema else "array" if "items" in schema else "any")
    if kind == "array":
        return Blank(name, path, kind, optional, element=_blank(name, f"{path}[]", schema.get("items"), True))
    fields = {
        inner: _blank(inner, f"{path}.{'_'.join(inner.split())}", each, inner not in schema.get("required", ()))
        for inner, each in schema.get("properties", {}).items()
    }
    offered = [schema["const"]] if "const" in schema else schema.get("enum", [True, False] * (kind == "boolean"))
    return Blank(name, path, kind, optional, tuple(each for each in offered if each is not None), fields)


def _plain(schema: Any) -> dict[str, Any]:
    """The schema with one type: of several alternatives, the first that is not null."""
    if not isinstance(schema, dict):
        return {}
    alternatives = schema.get("anyOf") or schema.get("oneOf") or []
    if isinstance(schema.get("type"), list):
        alternatives = [schema | {"type": kind} for kind in schema["type"]]
    return next((each for each in map(_plain, alternatives) if each.get("type") != "null"), schema)
