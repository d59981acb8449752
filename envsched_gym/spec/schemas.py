"""JSON Schemas for tool parameters, and validation against them."""

from typing import Any, NoReturn

import jsonschema_rs

from envsched_gym.errors import suggest
from envsched_gym.spec.files.source import Where
from envsched_gym.spec.values import Schema, coerce, instant, resolve

TYPES = ("string", "integer", "number", "boolean", "date", "datetime", "array", "object")

_FORMATS = {"date": "date", "datetime": "date-time"}
_ONE_SCHEMA = {"items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else"}
_SCHEMA_LISTS = {"anyOf", "allOf", "oneOf", "prefixItems"}
_SCHEMA_MAPS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_TEXTS = {"description", "title", "pattern", "format", "$ref", "$id", "$anchor", "$schema", "$comment"}
_OTHERS = {
    *("type", "enum", "const", "default", "examples", "required", "dependentRequired", "optional"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("unevaluatedItems", "unevaluatedProperties", "deprecated", "readOnly", "writeOnly", "nullable"),
    *(
        "contentEncoding",
        "contentMediaType",
        "contentSchema",
        "$dynamicRef",
        "$dynamicAnchor",
        "discriminator",
    ),
}
_KEYWORDS = _ONE_SCHEMA | _SCHEMA_LISTS | _SCHEMA_MAPS | _TEXTS | _OTHERS


def _refuse_fetch(uri: str) -> NoReturn:
    raise ValueError("a schema may refer only to its own $defs")


class Validator:
    """A compiled schema that survives pickling, and never fetches a reference."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._compiled = jsonschema_rs.validator_for(
            dict(schema),
            validate_formats=True,
            formats={"datetime": lambda text: bool(instant(text))},
            retriever=_refuse_fetch,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Validator, (self.schema,)

    def problem(self, value: Any) -> str | None:
        """What is wrong with the value, or None."""
        if self._compiled.is_valid(value):
            return None
        errors = list(self._compiled.iter_errors(value))[:3]
        return "; ".join(
            f"{'.'.join(map(str, error.instance_path))}: {_shortened(error.message)}".removeprefix(": ")
            for error in errors
        )


def _shortened(message: str) -> str:
    """A message starts with the value, however long, and ends with the reason."""
    return message if len(message) <= 400 else f"{message[:100]} ... {message[-300:]}"


def type_schema(name: str) -> dict[str, Any]:
    return {"type": "string", "format": _FORMATS[name]} if name in _FORMATS else {"type": name}


def parameters_validator(params: dict[str, Any], where: Where) -> Validator:
    """The validator of a tool's arguments, from one schema per parameter or one for the whole object."""
    if params.get("type") == "object" and isinstance(params.get("properties"), dict):
        schema = _typed(params, where)
    else:
        properties = {name: _typed(inner, where / name) for name, inner in params.items()}
        schema = {"type": "object", "properties": properties, "required": []}
        for name, inner in properties.items():
            if not isinstance(inner, dict):
                raise (where / name).error(f"Give {name!r} a type. {suggest(inner, TYPES)}")
            if not inner.pop("optional", False) and "default" not in inner:
                schema["required"].append(name)
            if "$defs" in inner:  # references start from the root, which is now the whole object
                schema.setdefault("$defs", {}).update(inner.pop("$defs"))
    schema.setdefault("additionalProperties", False)
    try:
        return Validator(schema)
    except jsonschema_rs.ValidationError as error:
        for key in error.instance_path:
            where /= key
        raise where.error(f"Not a valid JSON Schema: {error.message}") from None


def _typed(schema: Any, where: Where) -> Any:
    """A schema as written in YAML, with shorthands spelt out and every scalar given its type."""
    if isinstance(resolve(schema), bool):
        return resolve(schema)
    if not isinstance(schema, dict):
        schema = {"type": str(schema)}
    result = {key: _keyword(key, value, where / key) for key, value in schema.items()}
    if isinstance(kind := result.get("type"), str):
        if kind not in (*TYPES, "null"):
            raise (where / "type").error(f"Unknown type {kind!r}. {suggest(kind, TYPES)}")
        result |= type_schema(kind)
    for key in schema.keys() & {"default", "const"}:
        result[key] = coerce(schema[key], result, loose=True)
    if isinstance(schema.get("enum"), list):
        result["enum"] = [coerce(choice, result, loose=True) for choice in schema["enum"]]
    return result


def _keyword(key: str, value: Any, where: Where) -> Any:
    if key not in _KEYWORDS and not key.startswith("x-"):
        raise where.error(f"{key!r} is not a JSON Schema keyword. {suggest(key, sorted(_KEYWORDS))}")
    if key == "required" and not isinstance(value, list):
        raise where.error("A parameter is required unless it has a `default` or `optional: true`. Remove `required`.")
    if key in _ONE_SCHEMA:
        return _typed(value, where)
    if key in _SCHEMA_LISTS and isinstance(value, list):
        return [_typed(inner, where / index) for index, inner in enumerate(value)]
    if key in _SCHEMA_MAPS and isinstance(value, dict):
        return {name: _typed(inner, where / name) for name, inner in value.items()}
    if key in _SCHEMA_MAPS:
        raise where.error(f"{key!r} must map names to schemas.")
    if key == "type" and not isinstance(value, str):  # an unquoted null is the type's name
        return [str(each or "null") for each in value] if isinstance(value, list) else str(value or "null")
    return str(value) if key in _TEXTS else resolve(value)
