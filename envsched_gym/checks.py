"""The one way in which callers' numbers and choices are checked: against an annotation, by pydantic."""

import math
from collections.abc import Callable
from dataclasses import fields
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from envsched_gym.errors import UsageError


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if not 0 < bounds[1] - bounds[0] < math.inf:
        raise ValueError
    return bounds


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Amount = Annotated[Number, Field(ge=0)]
Proportion = Annotated[Amount, Field(le=1)]
Whole = Annotated[int, Field(strict=True, ge=0)]
Count = Annotated[Whole, Field(ge=1)]
Bounds = Annotated[tuple[Number, Number], AfterValidator(_ordered)]

_NOUNS = {"integer": "a whole number", "number": "a finite number", "array": "two finite numbers, the lower first"}
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def checked(name: str, value: object, annotation: Any) -> Any:
    """The value as a plain Python one, or a `UsageError` that says what `name` must be."""
    try:
        return _adapter(annotation).validate_python(value.item() if isinstance(value, np.generic) else value)
    except ValidationError:
        raise UsageError(f"{name} must be {_in_words(_adapter(annotation).json_schema())}, not {value!r}.") from None


def check_fields(settings: object, declared_by: type) -> None:
    """Check each field of a dataclass. Those that a user's subclass adds are left alone."""
    for each in fields(declared_by):
        checked(each.name, getattr(settings, each.name), each.type)


def _in_words(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(_in_words(each) for each in schema["anyOf"] if each["type"] != "null")
    if schema["type"] not in _NOUNS:
        return " or ".join(map(repr, schema.get("enum", [schema.get("const")])))
    noun, least, most = _NOUNS[schema["type"]], schema.get("minimum"), schema.get("maximum")
    return (
        noun if least is None else f"{noun} of at least {least}" if most is None else f"{noun} from {least} to {most}"
    )
