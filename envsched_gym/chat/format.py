"""One model's way from messages to tokens and back. Needs the `hf` extra."""

import operator
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from numbers import Integral
from typing import Any, Self

import orjson

from envsched_gym.chat.actions import Move, read_action, read_written_call
from envsched_gym.chat.dialects import DIALECTS, as_call_list
from envsched_gym.chat.rendering import Renderer, calling, model_name
from envsched_gym.chat.text import HERMES_FORM, call_mark, read_turn
from envsched_gym.core import Message, for_template
from envsched_gym.errors import UsageError, import_extra
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import brief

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
_OWN_FORM = "Write it again, in the form that your calls must have."


class ChatFormat:
    """Reads a model's turns, and keeps a chat as the very tokens that the model sampled.

    Args:
        tokenizer: Of transformers, with a chat template. A template that knows no tools is extended in
            place once it meets any, so that a saved tokenizer serves the model as it was trained.
        stop_ids: Tokens that end a turn, beyond those that the template shows.
        template_options: For `apply_chat_template`, such as `enable_thinking=False`.
    """

    def __init__(self, tokenizer: Any, stop_ids: Iterable[int] = (), **template_options: Any) -> None:
        self.tokenizer = getattr(tokenizer, "tokenizer", tokenizer)  # a processor holds one
        if not getattr(self.tokenizer, "chat_template", None):
            raise UsageError(f"ChatFormat needs a tokenizer that has a chat_template, not {tokenizer!r:.200}.")
        self._arguments = (self.tokenizer, tuple(stop_ids)), template_options
        self._renderer = Renderer(self.tokenizer, stop_ids, template_options)
        self._opening = lru_cache(1024)(self._render_opening)
        self._dialect: str | None = None
        self._response_template: Any = None
        if "tool_call" in str(self.tokenizer.chat_template):
            self._require_tools()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(ChatFormat, **self._arguments[1]), self._arguments[0]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    @property
    def stop_ids(self) -> list[int]:
        """The tokens that end a turn. Give them to your sampler."""
        return list(self._renderer.stops)

    def parse(self, text_or_ids: Any, tools: list[Message] | None = None) -> Message:
        """A turn as an assistant message, whose calls have a dict of arguments. One that is malformed stays whole
        in the content, which an episode answers with an error."""
        if tools:
            self._require_tools()
        if isinstance(text_or_ids, str):
            text = self._with_thinking_closed(text_or_ids)
        else:
            text = self._renderer.decode(self._unpadded(text_or_ids))
        return self._parse(text, tools or [], self._response_template)

    def read(self, action: Any, tools_json: str, cut_off: bool) -> tuple[Move, bool]:
        """An episode's action with its tokens, if it came as text or ids, and whether the model ended its turn."""
        tools, names = _tools(tools_json)
        read_plain = partial(read_turn, tools=names, advice=HERMES_FORM if self._dialect == "Hermes" else _OWN_FORM)
        if isinstance(action, str):
            text, ids = action[: limits.ACTION_CHARACTERS + 1], None
        elif _is_ids(action):
            ids = self._unpadded(action)
            text, cut_off = self._renderer.decode(ids), cut_off or not ids or ids[-1] not in self._renderer.stops
        else:
            return read_action(action, read_plain), True
        written = text if cut_off else self._with_thinking_closed(text)
        move = read_action(self._parse(written, tools, self._response_template), read_plain)
        if ids is None:
            closer = "" if cut_off or self._is_ended(text) else self._renderer.closer(bool(move.requests))
            ids = self._renderer.encode(written + closer)
        return move._replace(text=text, ids=ids), not cut_off

    def opening_ids(self, messages: list[Message], tools_json: str) -> Sequence[int]:
        return self._opening(orjson.dumps(messages), tools_json)

    def turn_ids(self, message: Message) -> list[int]:
        """For a turn that did not come as text or tokens, such as a reference's."""
        return self._renderer.encode(self._renderer.turn(*for_template([message])))

    def result_ids(self, messages: list[Message]) -> list[int]:
        return self._renderer.results(for_template(messages))

    def _render_opening(self, messages: bytes, tools_json: str) -> Sequence[int]:
        if tools := _tools(tools_json)[0]:
            self._require_tools()
        return tuple(self._renderer.opening(orjson.loads(messages), tools))

    def _unpadded(self, given: Any) -> list[int]:
        try:
            ids = list(map(operator.index, given.tolist() if hasattr(given, "tolist") else given))
        except TypeError:
            raise UsageError(f"Expected one turn, as text or a flat list of token ids, not {brief(given)}.") from None
        pad, stops, end = self.tokenizer.pad_token_id, self._renderer.stops, len(ids)
        while end and ids[end - 1] == pad:
            end -= 1
        return ids[: end + (pad in stops and not (end and ids[end - 1] in stops))]

    def _is_ended(self, text: str) -> bool:
        return self._renderer.without_end(text) != text

    def _with_thinking_closed(self, text: str) -> str:
        """Text with neither the end of its thinking nor of its turn is a message's content, such as `task.answer`."""
        is_content = self._renderer.opens_thinking and not ("</think>" in text or self._is_ended(text))
        return "</think>" + text if is_content else text

    def _parse(self, text: str, tools: list[Message], template: Any) -> Message:
        said = "<think>" * self._renderer.opens_thinking + self._renderer.without_end(text)
        as_written = {"role": "assistant", "content": said}
        if template is None or len(text) > limits.ACTION_CHARACTERS:
            return as_written
        if isinstance(template, dict):  # the tokenizer's own, which knows the prompt and the end of a turn
            whole = text if self._is_ended(text) else text + self._renderer.closer(True)
            prefix = self._renderer.prompt
        else:
            whole, prefix = as_call_list("<think>" * said.startswith("</think>") + said), ""
        try:
            parsed = self.tokenizer.parse_response(whole, template, prefix=prefix, tools=tools)
        except (ValueError, TypeError, LookupError, RecursionError):
            return as_written
        found = parsed.pop("tool_calls", [])
        found = [call for each in (found if isinstance(found, list) else [found]) for call in _listed(each)]
        requests = [read_written_call(call) for call in found[: limits.CALLS_PER_STEP + 1]]
        content = self._renderer.without_end(str(parsed.pop("content", ""))).strip()
        left_over = parsed.pop("unread", "").strip() or call_mark(content, ())
        if left_over or not (content or requests) or any(each.problem for each in requests):
            return as_written
        message = {name: value.strip() for name, value in parsed.items() if isinstance(value, str) and value.strip()}
        calls = [
            {**each.extra, "type": "function", "function": {"name": each.name, "arguments": each.arguments}}
            for each in requests
        ]
        return message | {"role": "assistant", "content": content} | ({"tool_calls": calls} if calls else {})

    def _require_tools(self) -> None:
        """Find the response template that reads back a call as the chat template writes it, or refuse."""
        if self._dialect:
            return
        self._renderer.learn_calls(_PROBE_TOOLS)
        probe = calling("envsched_probe", _PROBE)
        text = self._renderer.turn(probe)
        for dialect, template in [("own", getattr(self.tokenizer, "response_template", None)), *_dialects().items()]:
            calls = self._parse(text, _PROBE_TOOLS, template).get("tool_calls", [])
            if [call["function"] for call in calls] == [probe["tool_calls"][0]["function"]]:
                self._dialect, self._response_template = dialect, template
                return
        raise UnknownDialectError(
            f"ChatFormat cannot read the calls of {model_name(self.tokenizer)}, which look like {text!r}. Give the "
            "tokenizer a response_template, as transformers' documentation on response parsing describes."
        )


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


@lru_cache(256)
def _tools(tools_json: str) -> tuple[list[Message], frozenset[str]]:
    tools = orjson.loads(tools_json)
    return tools, frozenset(tool["function"]["name"] for tool in tools)


def _is_ids(action: Any) -> bool:
    if hasattr(action, "tolist"):
        return True
    return isinstance(action, list | tuple) and all(isinstance(each, Integral) for each in action[:1])


def _listed(calls: Any) -> list[Any]:
    return calls if isinstance(calls, list) and calls else [calls]
