"""`$name` in texts and in a solution's arguments."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from envsched_gym.errors import suggest
from envsched_gym.spec.files.source import Where, brief
from envsched_gym.spec.values import as_text

_PATH = r"[A-Za-z_][A-Za-z0-9_]*(?:\.\w+)*"
_REFERENCE = re.compile(rf"\$(?:\$|\{{({_PATH})\}}|({_PATH}))")


def unknown_name(name: str, known: Collection[str]) -> str:
    return f"Unknown name ${name}. {suggest(f'${name}', [f'${each}' for each in known])}"


def check_names(text: str, known: Collection[str], where: Where) -> None:
    for found in _REFERENCE.finditer(text):
        if found.lastindex and (name := found[found.lastindex].partition(".")[0]) not in known:
            raise where.error(f"{unknown_name(name, known)} Write $$ for a dollar sign.")


def field_named(text: str) -> str:
    """The last part of the first `$name` in a text, such as the `total` of `$order.total`. Empty if there is none."""
    paths = (found[found.lastindex] for found in _REFERENCE.finditer(text) if found.lastindex)
    return next((part for part in next(paths, "").split(".")[::-1] if not part.isdecimal()), "")


def render(text: str, values: Mapping[str, Any], where: Where) -> str:
    """The text with each `$name` replaced. What is put in is never read again."""

    def replace(found: re.Match[str]) -> str:
        if not found.lastindex:
            return "$"
        value, rest = _look_up(found[found.lastindex], values, where)
        return as_text(value) + rest

    return _REFERENCE.sub(replace, text)


def substitute(data: Any, values: Mapping[str, Any], where: Where) -> Any:
    """Like `render`, through lists and mappings. A text that is one `$name` becomes that value, with its type."""
    if isinstance(data, dict):
        return {key: substitute(item, values, where) for key, item in data.items()}
    if isinstance(data, list):
        return [substitute(item, values, where) for item in data]
    if not isinstance(data, str) or "$" not in data:
        return data
    if (found := _REFERENCE.fullmatch(data)) and found.lastindex:
        value, rest = _look_up(found[found.lastindex], values, where)
        if not rest:
            return value
    return render(data, values, where)


def _look_up(path: str, values: Mapping[str, Any], where: Where) -> tuple[Any, str]:
    """The value at a dotted path, and what follows a scalar, which is text: the `.pdf` of `$name.pdf`."""
    name, *parts = path.split(".")
    if name not in values:
        raise where.error(f"{unknown_name(name, values)} Write $$ for a dollar sign.")
    value = values[name]
    while parts and isinstance(value, dict | list):
        part = parts.pop(0)
        if isinstance(value, dict) and part in value:
            value = value[part]
        elif isinstance(value, dict):
            raise where.error(f"${path} does not exist: there is no {part!r}. {suggest(part, value)}")
        elif part.isdecimal() and len(part) < 10 and int(part) < len(value):
            value = value[int(part)]
        elif not part.isdecimal() and all(isinstance(each, dict) and part in each for each in value):
            value = [each[part] for each in value]
        else:
            raise where.error(f"${path} does not exist: {brief(value)} is a list of {len(value)}, counted from 0.")
    return value, "".join(f".{part}" for part in parts)
