"""A chat template, taken apart: the opening, a turn, and what lies between two turns, each rendered by itself.

So a chat's tokens only ever grow, even under a template that rewrites earlier turns.
"""

import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from envsched_gym.chat.actions import is_portable_id
from envsched_gym.chat.text import END_OF_TURN, without_end
from envsched_gym.core import Message
from envsched_gym.errors import UsageError

_MARK = "envschedMark"
_BREAK = "\ufdd0"  # which Unicode sets aside for such private uses
_ASK = {"role": "user", "content": "Hello."}
_REPLY = {"role": "assistant", "content": _MARK}
_ID = "call00000"
_RESULT = {"role": "tool", "tool_call_id": _ID, "name": "probe", "content": "envschedResult"}


def calling(name: str, arguments: dict[str, Any], call_id: str = _ID) -> Message:
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


def model_name(tokenizer: Any) -> str:
    return repr(tokenizer.name_or_path or type(tokenizer).__name__)


class Renderer:
    def __init__(self, tokenizer: Any, stop_ids: Iterable[int], options: dict[str, Any]) -> None:
        self._tokenizer, self._options = tokenizer, options
        self._tools: list[Message] | None = None
        self._added = {token: number for token, number in tokenizer.get_added_vocab().items() if token.strip()}
        self._any_added = _any_of(self._added)
        self._token_start = re.compile(rf"(?=\W)(?={self._any_added.pattern}).")
        self.prompt = self._text([_ASK], add_generation_prompt=True)
        self.opens_thinking = self.prompt.rstrip().endswith("<think>")
        last, followed = self._text([_ASK, _REPLY]), self._text([_ASK, _REPLY, _ASK])
        ends = [tokenizer.eos_token, *END_OF_TURN, _after_mark(last, self._any_added)]
        stops = {self._added[end] for end in ends if end in self._added} | set(stop_ids)
        self.stops: dict[int, str] = {number: self.decode([number]) for number in sorted(stops)}
        self._any_stop = _any_of(self.stops.values())
        self._closers = {False: _after_mark(last, self._any_stop) or _after_mark(followed, self._any_stop) or ""}
        """By whether a turn has calls, the token that the model ends it with."""
        self._seams = {False: self._seam(followed, self._any_added)}
        """Likewise, the token that ends it once it is followed, and how often that has stood in the chat by then."""
        self._trailer = self._any_stop.split(last.partition(_MARK)[2])[-1]
        """What follows the last turn: some templates always open another."""
        if not self._closers[False]:
            raise UsageError(f"The chat template of {model_name(tokenizer)} ends no turn with a special token.")

    def learn_calls(self, tools: list[Message]) -> None:
        """Turns with calls can be rendered only after this. A template that cannot show them is extended in place."""
        tokenizer, name = self._tokenizer, model_name(self._tokenizer)
        if isinstance(tokenizer.chat_template, dict) and "tool_use" in tokenizer.chat_template:
            self._options = self._options | {"tools": tools}  # which is what selects that one
            self._seams[False] = self._seam(self._text([_ASK, _REPLY, _ASK]), self._any_added)
        if not self._shows_calls():
            own, added = tokenizer.chat_template, Path(__file__).with_name("plain_tools.jinja")
            tokenizer.chat_template = added.read_text(encoding="utf-8") + tokenizer.get_chat_template()
            if not self._shows_calls():
                tokenizer.chat_template = own
                raise UsageError(
                    f"The chat template of {name} cannot show tool calls and their results, even as plain messages. "
                    "Set tokenizer.chat_template to one that takes a system message."
                )
            warnings.warn(
                f"The chat template of {name} knows no calls, so it was given <tool_call> blocks.", stacklevel=4
            )
        self._tools, self.prompt = tools, self._text([_ASK], tools=tools, add_generation_prompt=True)
        if tools[0]["function"]["name"] not in self.prompt:
            warnings.warn(f"The chat template of {name} hides the tools, so instructions must list them.", stacklevel=4)

    def closer(self, has_calls: bool) -> str:
        return self._closers.get(has_calls, self._closers[False])

    def without_end(self, text: str) -> str:
        return without_end(text, tuple(self.stops.values()))

    def is_ended(self, text: str) -> bool:
        return self.without_end(text) != text

    def encode(self, text: str) -> list[int]:
        """Each part after a special token, since some tokenizers add a space at the start of a text."""
        parts = text.encode(errors="replace").decode().split(_BREAK)
        return [
            token
            for part in parts
            for token in self._tokenizer.encode(self._closers[False] + part, add_special_tokens=False)[1:]
        ]

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False, clean_up_tokenization_spaces=False))

    def opening(self, messages: list[Message], tools: list[Message]) -> list[int]:
        return self._ids(messages, tools=tools or None)

    def turn(self, message: Message) -> str:
        """What the model would write for this message, with its end-of-turn token."""
        calls = message.get("tool_calls", [])
        message = message | {"tool_calls": self._defused(list(map(_with_safe_id, calls)))} if calls else message
        whole = self._text([_ASK, message], tools=self._tools)
        prompt = self._text([_ASK], tools=self._tools, add_generation_prompt=True)  # anew, since it may hold the date
        shared = whole[: sum(takewhile(bool, map(eq, prompt, whole)))]
        text = whole[shared.rfind("<") if shared.rfind("<") > shared.rfind(">") else len(shared) :]
        if self.opens_thinking and "</think>" not in text:
            text = "</think>" + text
        return self.without_end(text.removesuffix(self._trailer).rstrip()) + self.closer(bool(calls))

    def results(self, messages: list[Message]) -> list[int]:
        """The tokens from the end of a turn to the start of the next. `messages` are the turn's."""
        said, *results = messages
        calls = said.get("tool_calls", [])[:1] if True in self._seams else []
        if calls:
            stand_in = calling(calls[0]["function"]["name"], {"text": _MARK}, _with_safe_id(calls[0])["id"])
            if results[-1]["role"] == "user":  # which some templates refuse after a result
                complaint = results.pop()
                results.append(results[-1] | {"content": complaint["content"]})
            results = [_with_safe_id(each, "tool_call_id") for each in results]
        else:
            stand_in, results = _REPLY, [{"role": "user", "content": "\n".join(each["content"] for each in results)}]
        ids, position = self._ids([_ASK, stand_in, *results]), 0
        seam, count = self._seams[bool(calls)]
        for _ in range(count):
            position = ids.index(seam, position) + 1
        return ids[position:]

    def _shows_calls(self) -> bool:
        try:
            text = self._text([_ASK, calling("probe", {"text": _MARK}), _RESULT], add_generation_prompt=True)
        except UsageError:
            return False
        if _RESULT["content"] not in text or not (closer := _after_mark(text, self._any_stop)):
            return False
        self._closers[True], self._seams[True] = closer, self._seam(text, self._any_stop)
        return True

    def _text(self, messages: list[Message], **options: Any) -> str:
        try:
            return str(self._tokenizer.apply_chat_template(messages, tokenize=False, **self._options | options))
        except ImportError:
            raise
        except Exception as error:  # a template may raise anything
            raise UsageError(f"The chat template of {model_name(self._tokenizer)} refuses a chat: {error}") from error

    def _ids(self, messages: list[Message], **options: Any) -> list[int]:
        """A special token that is spelt out in a prompt or a result is tokenised in two parts, and so stays text."""
        text = self._text([self._defused(each) for each in messages], add_generation_prompt=True, **options)
        first, _, rest = text.partition(_BREAK)
        return [*self._tokenizer.encode(first, add_special_tokens=False), *(self.encode(rest) if rest else ())]

    def _defused(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._defused(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._defused, value))
        return self._token_start.sub(rf"\g<0>{_BREAK}", value) if isinstance(value, str) else value

    def _seam(self, text: str, tokens: re.Pattern[str]) -> tuple[int, int]:
        token = _after_mark(text, tokens) or ""
        return self._added.get(token, -1), text.partition(_MARK)[0].count(token) + 1


def _any_of(tokens: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(tokens, key=len, reverse=True))) or "(?!)")


def _after_mark(text: str, tokens: re.Pattern[str]) -> str | None:
    found = tokens.search(text.partition(_MARK)[2])
    return found[0] if found else None


def _with_safe_id(fields: Message, key: str = "id") -> Message:
    return fields if is_portable_id(fields[key]) else fields | {key: _ID}
