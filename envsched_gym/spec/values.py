"""Giving values the types that their destination asks for."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

import orjson

from envsched_gym.spec import limits

Schema = Mapping[str, Any]

_INTEGER = re.compile(r"[-+]?[0-9]{1,19}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}((,[0-9]{3})+\.[0-9]+|(,[0-9]{3}){2,})")  # 1,250 alone could be 1.25
_PADDED = re.compile(r"[-+]?0[0-9]|\+|-?[0-9]{19,}$")  # postcodes, phone numbers and long ids are text
_BOOLEANS = {"true": True, "false": False}
_LOOSE_BOOLEANS = _BOOLEANS | {"yes": True, "no": False, "1": True, "0": False}
_DATE_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"),
    *("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00)?$")


class Plain(str):
    """An unquoted YAML scalar or a CSV cell: text whose type is not decided yet."""

    __slots__ = ()


def resolve(value: Any) -> Any:
    """Type every `Plain` by its looks, as YAML 1.2 does, where no schema says better."""
    if isinstance(value, Plain):
        if value.lower() in _BOOLEANS:
            return _BOOLEANS[value.lower()]
        return str(value) if _PADDED.match(value) else _to_number(str(value), False)
    if isinstance(value, dict):
        return {key: resolve(item) for key, item in value.items()}
    if isinstance(value, list):
        return [resolve(item) for item in value]
    return value


def coerce(value: Any, schema: Schema | bool, loose: bool = False) -> Any:
    """The value as the schema's type, if that loses nothing; otherwise as it was, for a validator to refuse.

    Authors' values are read `loose`ly: a number may fill a string, and dates and booleans have more spellings.
    """
    if value is None or isinstance(schema, bool):
        return resolve(value)
    kind = schema.get("type")
    if isinstance(kind, list):
        kinds = [each for each in kind if each != "null"]
        kind = kinds[0] if len(kinds) == 1 else None
    if kind == "string":
        return _to_string(value, schema) if loose else value
    if kind in _SCALARS:
        return _SCALARS[kind](value, loose)
    if kind in ("array", "object") and isinstance(value, str):
        with suppress(orjson.JSONDecodeError):
            parsed = orjson.loads(str(value))
            value = parsed if isinstance(parsed, dict | list) and not too_deep(parsed) else value
    if kind == "array" and isinstance(value, list):
        return [coerce(item, schema.get("items", True), loose) for item in value]
    if kind == "object" and isinstance(value, dict):
        return _to_object(value, schema, loose)
    return resolve(value)


def _to_object(value: dict[str, Any], schema: Schema, loose: bool) -> dict[str, Any]:
    properties, other = schema.get("properties", {}), schema.get("additionalProperties", True)
    result = {
        name: coerce(item, properties.get(name, other), loose)
        for name, item in value.items()
        if item is not None or name not in properties or name in schema.get("required", ())
    }
    if len(result) < len(properties):
        for name, inner in properties.items():
            if name not in value and isinstance(inner, dict) and inner.get("default") is not None:
                result[name] = resolve(inner["default"])  # a copy
    return result


def _to_string(value: Any, schema: Schema) -> Any:
    if isinstance(value, str):
        return _to_date(str(value)) if schema.get("format") == "date" else str(value)
    return as_text(value) if isinstance(value, int | float) else resolve(value)


def _to_date(text: str) -> str:
    if len(text) == 10 and text[4] == "-":
        return text
    days = set()
    for spelling in _DATE_FORMATS:
        with suppress(ValueError):
            days.add(datetime.strptime(_MIDNIGHT.sub("", text.strip()), spelling).date().isoformat())
    return days.pop() if len(days) == 1 else text


def _to_number(value: Any, loose: bool) -> Any:
    if not isinstance(value, str):
        return resolve(value)
    text = value.strip()
    if loose and _THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else str(value)


def _to_integer(value: Any, loose: bool) -> Any:
    number = _to_number(value, loose)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _to_boolean(value: Any, loose: bool) -> Any:
    spellings = _LOOSE_BOOLEANS if loose else _BOOLEANS
    return spellings.get(str(value).strip().lower(), resolve(value))


_SCALARS: dict[Any, Callable[[Any, bool], Any]] = {
    "integer": _to_integer,
    "number": _to_number,
    "boolean": _to_boolean,
}


def too_deep(value: Any) -> bool:
    """Whether a list or dict nests past the limit."""
    level = [value]
    for _ in range(limits.NESTING):
        children = (child for each in level for child in (each.values() if isinstance(each, dict) else each))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return False
    return True


def as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def as_text(value: Any) -> str:
    """A value as it reads in a prompt or an answer."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    return as_json(value)
