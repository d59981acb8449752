"""From a model's text to an assistant message, by transformers' response parser."""

from contextlib import suppress
from functools import cache
from typing import Any

from envsched_gym.chat.actions import Request, read_written_call
from envsched_gym.chat.dialects import DIALECTS, NULLS, as_call_list
from envsched_gym.chat.rendering import Renderer, calling, model_name
from envsched_gym.chat.text import call_mark
from envsched_gym.core import Message
from envsched_gym.errors import UsageError, import_extra
from envsched_gym.spec import limits

_PROBE = {"text": "Ana Ruiz", "zip": "02134", "count": 3}
_PROBE_TYPES = {"text": "string", "zip": "string", "count": "integer"}
_PROBE_TOOLS: list[Message] = [
    {
        "type": "function",
        "function": {
            "name": "envsched_probe",
            "description": "A probe.",
            "parameters": {
                "type": "object",
                "properties": {name: {"type": kind, "description": name} for name, kind in _PROBE_TYPES.items()},
                "required": list(_PROBE),
            },
        },
    }
]


class TurnParser:
    """Until it has learnt a dialect, all text is content."""

    def __init__(self, tokenizer: Any, renderer: Renderer) -> None:
        self._tokenizer, self._renderer = tokenizer, renderer
        self._response_template: Any = None
        self.dialect: str | None = None
        self.one_call_per_turn = False

    def parse(self, text: str, tools: list[Message]) -> Message:
        return self._parse(text, tools, self._response_template)

    def learn(self) -> None:
        """Find the response template that reads back a call as the chat template writes it, or refuse."""
        if self.dialect:
            return
        self._renderer.learn_calls(_PROBE_TOOLS)
        probe = calling("envsched_probe", _PROBE)
        text = self._renderer.turn(probe)
        for dialect, template in [("own", getattr(self._tokenizer, "response_template", None)), *_dialects().items()]:
            if calls_in(self._parse(text, _PROBE_TOOLS, template)) == calls_in(probe):
                self.dialect, self._response_template, self.one_call_per_turn = dialect, template, True
                with suppress(UsageError):
                    twice = self._renderer.turn(probe | {"tool_calls": probe["tool_calls"] * 2})
                    self.one_call_per_turn = len(calls_in(self._parse(twice, _PROBE_TOOLS, template))) < 2
                return
        raise UnknownDialectError(
            f"ChatFormat cannot read the calls of {model_name(self._tokenizer)}, which look like {text!r}. Give the "
            "tokenizer a response_template, as transformers' documentation on response parsing describes."
        )

    def _parse(self, text: str, tools: list[Message], template: Any) -> Message:
        said = "<think>" * self._renderer.opens_thinking + self._renderer.without_end(text)
        as_written = {"role": "assistant", "content": said}
        if template is None or len(text) > limits.ACTION_CHARACTERS:
            return as_written
        if isinstance(template, dict):  # the tokenizer's own, which knows the prompt and the end of a turn
            whole = text if self._renderer.is_ended(text) else text + self._renderer.closer(True)
            prefix = self._renderer.prompt
        else:
            whole, prefix = as_call_list("<think>" * said.startswith("</think>") + said), ""
        try:
            parsed = self._tokenizer.parse_response(whole, template, prefix=prefix, tools=tools)
        except (ValueError, TypeError, LookupError, RecursionError):
            return as_written
        found = parsed.pop("tool_calls", [])
        found = [call for each in (found if isinstance(found, list) else [found]) for call in _listed(each)]
        requests = [read_written_call(call) for call in found[: limits.CALLS_PER_STEP + 1]]
        content = self._renderer.without_end(str(parsed.pop("content", ""))).strip()
        left_over = parsed.pop("unread", "").strip() or call_mark(content, ())
        if left_over or not (content or requests) or any(each.problem for each in requests):
            return as_written
        for request in requests if self.dialect in NULLS else ():
            _read_nulls(request, tools, NULLS[self.dialect or ""])
        message = {name: value.strip() for name, value in parsed.items() if isinstance(value, str) and value.strip()}
        calls = [
            {**each.extra, "type": "function", "function": {"name": each.name, "arguments": each.arguments}}
            for each in requests
        ]
        return message | {"role": "assistant", "content": content} | ({"tool_calls": calls} if calls else {})


class UnknownDialectError(UsageError):
    """No response template reads the calls that a chat template writes."""


@cache
def _dialects() -> dict[str, Any]:
    """Compiled. One whose content parser came with a later release of transformers is left out."""
    load = import_extra("transformers.utils.chat_parsing.response_templates", "hf").load_response_template
    compiled = {}
    for name, template in DIALECTS.items():
        with suppress(ValueError):
            compiled[name] = load(template)
    return compiled


def _listed(calls: Any) -> list[Any]:
    return calls if isinstance(calls, list) and calls else [calls]


def calls_in(message: Message) -> list[dict[str, Any]]:
    return [call["function"] for call in message.get("tool_calls", ())]


def _read_nulls(request: Request, tools: list[Message], nulls: tuple[str, ...]) -> None:
    schema: dict[str, Any] = next(
        (each["function"].get("parameters", {}) for each in tools if each["function"]["name"] == request.name), {}
    )
    for name, inner in schema.get("properties", {}).items():
        choices = inner.get("enum", ()) if isinstance(inner, dict) else ()
        if (
            (value := request.arguments.get(name)) in nulls
            and value not in choices
            and name not in schema.get("required", ())
        ):
            request.arguments[name] = None
