"""Reading an agent's action, in any of its forms, as calls or a final reply. Nothing that it wrote is lost."""

import json
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from envsched_gym.core import Reply
from envsched_gym.errors import ToolError, UsageError
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import brief
from envsched_gym.spec.values import too_deep

_PLAIN_CALL = {"name", "arguments"}


class Request(NamedTuple):
    """One call as the agent made it. With a `problem`, it is not run."""

    name: str | None
    """None if not even that could be read."""
    arguments: dict[str, Any]
    json: str = "{}"
    problem: str | None = None
    extra: Mapping[str, Any] = {}
    """The call's other fields, such as its id or a provider's signature."""


class Move(NamedTuple):
    """An action once it is read."""

    requests: list[Request]
    content: str
    """All that was written but the well-formed calls."""
    reply: str = ""
    """The content without the thinking. It is the final reply if there are no requests."""
    extra: Mapping[str, Any] = {}
    """The message's other fields, such as its reasoning."""
    text: str | None = None
    ids: Sequence[int] | None = None


def unreadable(problem: str) -> Request:
    return Request(None, {}, problem=problem)


TOO_MANY = unreadable(f"A step may have at most {limits.CALLS_PER_STEP} calls. None was run.")


def read_action(action: Any, read_turn: Callable[[str], Move]) -> Move:
    if isinstance(action, str):
        return read_turn(action)
    if type(action) is dict and action.keys() == _PLAIN_CALL and not (request := _read_named(action, {})).problem:
        return Move([request], "")
    if isinstance(action, Reply):
        return Move([], action.text, action.text)
    if isinstance(action, list | tuple):
        return _read_calls(action)
    action = _plain(action)
    if not isinstance(action, Mapping):
        raise UsageError(f"An action is text, a call, a list of calls or an assistant message, not {brief(action)}.")
    if "role" not in action and "tool_calls" not in action and "content" not in action:
        return _read_calls([action])
    content, calls = _content(action.get("content") or action.get("refusal")), action.get("tool_calls")
    move = _read_calls(calls, content) if calls else read_turn(content)
    return move._replace(extra=_others(action, "role", "content", "refusal", "tool_calls"), text=None)


def read_call(call: Any) -> Request:
    if not (type(call) is dict or isinstance(call, Mapping)):
        return unreadable('A call must be an object with "name" and "arguments".')
    extra = {} if call.keys() == _PLAIN_CALL else _others(call, "type", "function", "parameters", *_PLAIN_CALL)
    if "function" in call and isinstance(call["function"], Mapping):
        call = call["function"]
    return _read_named(call, extra)


def _read_named(call: Mapping[str, Any], extra: Mapping[str, Any]) -> Request:
    if not isinstance(name := call.get("name"), str) or not name.isprintable():
        return unreadable('A call needs the "name" of a tool.')
    try:
        arguments, text = _read_arguments(call["arguments"] if "arguments" in call else call.get("parameters"))
    except ToolError as error:
        return Request(name, {}, "{}", str(error), extra)
    return Request(name, arguments, text, None, extra)


def read_written_call(call: Any) -> Request:
    """One from a model's text. Any field that it made up stays out of the message, which goes back to a server."""
    request = read_call(call)
    if not request.extra:
        return request
    return request._replace(extra={"id": own} if is_portable_id(own := request.extra.get("id")) else {})


def is_portable_id(call_id: Any) -> bool:
    """Mistral's templates raise for any other, and a model may write its own."""
    return isinstance(call_id, str) and re.fullmatch("[A-Za-z0-9]{9}", call_id) is not None


def _read_arguments(given: Any) -> tuple[dict[str, Any], str]:
    """As a new dict, and as JSON."""
    try:
        text = given if isinstance(given, str) else orjson.dumps(given, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        if len(text) > limits.ACTION_CHARACTERS:
            raise ToolError(f"Arguments may have at most {limits.ACTION_CHARACTERS:,} characters.")
        arguments = orjson.loads(str(text)) if text.strip() else None
    except (TypeError, ValueError) as error:
        raise ToolError(f"The arguments are not valid JSON: {error}.") from None
    if arguments is None:
        return {}, "{}"
    if len(text) > 2 * limits.NESTING and isinstance(arguments, dict | list) and too_deep(arguments):
        raise ToolError(f"Arguments may nest at most {limits.NESTING} levels deep.")
    if not isinstance(arguments, dict):
        raise ToolError(f"The arguments must be a JSON object, not {brief(arguments)}.")
    return arguments, str(text)


def _read_calls(calls: Any, content: str = "") -> Move:
    """Servers and templates refuse a chat whose arguments are no JSON object, so a faulty call joins the content."""
    if not isinstance(calls, list | tuple) or not calls:
        requests, calls = [unreadable("Expected a list of one or more calls.")], [calls]
    elif all(type(each) is int for each in calls):
        requests, calls = [unreadable("These look like token ids, which need the env's chat_format.")], [calls]
    elif len(calls) > limits.CALLS_PER_STEP:
        requests, calls = [TOO_MANY], [calls]
    else:
        calls = [_plain(call) for call in calls]
        requests = [read_call(call) for call in calls]
    for call, request in zip(calls, requests, strict=True):
        if request.problem:
            content += "\n" * bool(content) + _as_written(call)[: limits.ACTION_CHARACTERS]
    return Move(requests, content)


def _as_written(call: Any) -> str:
    match call:
        case {"function": {"name": str(name), "arguments": str(text)}} | {"name": str(name), "arguments": str(text)}:
            return f'{{"name": "{name}", "arguments": {text}}}'
    try:
        return json.dumps(call, ensure_ascii=False, default=repr)
    except (TypeError, ValueError, RecursionError):
        return reprlib.repr(call)


def _plain(value: Any) -> Any:
    """The OpenAI client's objects as dicts."""
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value


def _others(fields: Mapping[str, Any], *known: str) -> dict[str, Any]:
    """Those that are empty are left out, since strict servers refuse to be sent them."""
    return {name: value for name, value in fields.items() if name not in known and value not in (None, "", [])}


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) if isinstance(part, Mapping) else str(part) for part in content)
    return "" if content is None else str(content)
