"""Reading an agent's action, in any of its forms, as calls or a final reply."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from envsched_gym.errors import UsageError
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import brief
from envsched_gym.spec.values import too_deep

_TAGS = re.compile(r"</?think>|</?tool_call>")
_CALL_BODY = re.compile(r'((?>(?:[^"<]+|"(?>(?:[^"\\]+|\\.)*)"|<(?!/?tool_call>))*))</tool_call>', re.DOTALL)
_MOST_TAGS = 3 * limits.CALLS_PER_STEP  # leaves room for thinking between the calls
_FORM = 'Write a call as <tool_call>{"name": ..., "arguments": {...}}</tool_call>.'


@dataclass(frozen=True, slots=True)
class Truncate:
    """An action that ends the episode as failed, for a reply that hit the token limit."""


class Request(NamedTuple):
    """One call as the agent made it. With a `problem`, it is not run."""

    name: str
    arguments: dict[str, Any]
    json: str = "{}"
    id: str | None = None
    problem: str | None = None


class Turn(NamedTuple):
    requests: list[Request]
    content: str
    """The text around the calls, as it goes into the chat."""
    reply: str = ""
    """That text without the thinking. It is the final reply if there are no requests."""


def read_action(action: Any) -> Turn:
    if isinstance(action, str):
        return _read_text(action)
    if isinstance(action, list | tuple):
        return Turn(_read_calls(action), "")
    action = _plain(action)
    if not isinstance(action, Mapping):
        raise UsageError(f"An action is text, a call, a list of calls or an assistant message, not {brief(action)}.")
    if "role" not in action and "tool_calls" not in action and "content" not in action:
        return Turn([_read_call(action)], "")
    content = _content(action.get("content") or action.get("refusal"))
    return Turn(_read_calls(action["tool_calls"]), content) if action.get("tool_calls") else _read_text(content)


def _plain(value: Any) -> Any:
    """The OpenAI client's objects as dicts."""
    return value.model_dump(exclude_none=True) if hasattr(value, "model_dump") else value


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) if isinstance(part, Mapping) else str(part) for part in content)
    return "" if content is None else str(content)


def _malformed(problem: str, call_id: str | None = None, name: str = "malformed_call") -> Request:
    return Request(name, {}, id=call_id, problem=problem)


_TOO_MANY = _malformed(f"A step may have at most {limits.CALLS_PER_STEP} calls. None was run.")


def _read_calls(calls: Any) -> list[Request]:
    if not isinstance(calls, list | tuple) or not calls:
        return [_malformed("Expected a list of one or more calls.")]
    if len(calls) > limits.CALLS_PER_STEP:
        return [_TOO_MANY]
    return [_read_call(_plain(call)) for call in calls]


def _read_call(call: Any) -> Request:
    if not isinstance(call, Mapping):
        return _malformed('A call must be an object with "name" and "arguments".')
    call_id = call["id"] if isinstance(call.get("id"), str) else None
    if isinstance(call.get("function"), Mapping):
        call = call["function"]
    if not isinstance(name := call.get("name"), str) or not name.isprintable():
        return _malformed('A call needs the "name" of a tool.', call_id)
    given = call.get("arguments", call.get("parameters"))
    try:
        text = given if isinstance(given, str) else orjson.dumps(given, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        if len(text) > limits.ACTION_CHARACTERS:
            return _malformed(f"Arguments may have at most {limits.ACTION_CHARACTERS:,} characters.", call_id, name)
        arguments = orjson.loads(str(text)) if text.strip() else None
    except (TypeError, ValueError) as error:
        return _malformed(f"The arguments are not valid JSON: {error}.", call_id, name)
    if arguments is None:
        return Request(name, {}, id=call_id)
    if not isinstance(arguments, dict):
        return _malformed(f"The arguments must be a JSON object, not {brief(arguments)}.", call_id, name)
    if len(text) > 2 * limits.NESTING and too_deep(arguments):
        return _malformed(f"Arguments may nest at most {limits.NESTING} levels deep.", call_id, name)
    return Request(name, arguments, text, call_id)


def _read_text(text: str) -> Turn:
    """Tags count only outside JSON strings, and calls only outside thinking."""
    if len(text) > limits.ACTION_CHARACTERS:
        return Turn([_malformed(f"An action may have at most {limits.ACTION_CHARACTERS:,} characters.")], "")
    requests: list[Request] = []
    thought, spoken, position = "", "", 0
    for _ in range(_MOST_TAGS):
        if (tag := _TAGS.search(text, position)) is None:
            break
        spoken += text[position : tag.start()]
        position = tag.end()
        if tag[0] == "</think>":  # the chat template opened it, so everything so far was thinking
            thought, spoken, requests = text[:position], "", []
        elif tag[0] == "<think>":
            end = text.find("</think>", position)
            position = len(text) if end < 0 else end + len("</think>")
            thought += text[tag.start() : position]
            if end < 0 and not requests:
                requests.append(_malformed("<think> was never closed, so nothing was said or called."))
        elif tag[0] == "<tool_call>":
            request, position = _read_block(text, position)
            requests.append(request)
        else:
            requests.append(_malformed(f"</tool_call> closes nothing. {_FORM}"))
    if tag or len(requests) > limits.CALLS_PER_STEP:
        return Turn([_TOO_MANY], "")
    spoken += text[position:]
    return Turn(requests, (thought + spoken).strip() if requests else text, spoken)


def _read_block(text: str, start: int) -> tuple[Request, int]:
    """The call in the block that opens at `start`, and where to read on."""
    if body := _CALL_BODY.match(text, start):
        try:
            return _read_call(orjson.loads(body[1])), body.end()
        except orjson.JSONDecodeError:
            pass  # with an unpaired quote, the match may have run on into the next block
    tag = _TAGS.search(text, start)
    if tag and tag[0] == "</tool_call>":
        return _malformed(f"The call is not valid JSON. {_FORM}"), tag.end()
    return _malformed(f"<tool_call> was never closed. {_FORM}"), tag.start() if tag else len(text)
