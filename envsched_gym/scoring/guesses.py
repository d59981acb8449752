"""Spotting a reward that was won with a record's key that the agent could not have known."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

import orjson

from envsched_gym.core import Call, CallResult, Task
from envsched_gym.scoring.provenance import Argument, trace
from envsched_gym.scoring.replies.tokens import tokens_of
from envsched_gym.spec.values import as_text, leaves

_PARTS = re.compile(r"[0-9]+|[^\W\d_]+")
_CALENDAR = re.compile(
    r"(?i)(?:.*\D)?(?:19|20)\d\d(?:[-/_ ]?(?:[wq]\d\d?|\d\d(?:[-/]?\d\d)?)(?!\d).*)|[qh][1-4].?\d{4}|\d\d?:\d\d.*"
)
_MEASURE = re.compile(r"(?i)(?:^|_)(?:date|day|week|month|year|hour|minute|time|amount|price|size|floor|level|qty)s?$")
_RELATIVE = re.compile(r"(?i)\b(?:next|previous|following|preceding|after|before)\b")


def unseen(task: Task, context: str, log: Sequence[CallResult]) -> list[Argument]:
    return [each for each in trace(task.prompt, context, log) if each.source == "unseen"]


def find_guess(
    task: Task,
    context: str,
    log: Sequence[CallResult],
    is_hidden_key: Callable[[Argument], bool],
    is_needed: Callable[[list[Call]], bool],
) -> str | None:
    """Evidence that a write used a key that the agent was never shown, and that the reward needed it.

    `is_needed` is given the other calls, and tells whether they alone would earn less.
    """
    calls = [Call(name=result.name, arguments=result.arguments) for result in log]
    for at, result in enumerate(log) if calls != task.solution else ():
        for name, value in leaves(result.arguments) if result.changes else ():
            argument = Argument(at, name, value, "unseen")
            if _is_spelt_out(value, task.prompt, log[:at]) or _can_be_worked_out(argument, task.prompt):
                continue
            if not is_hidden_key(argument):
                continue
            results = [orjson.loads(each.text) for each in log[:at] if not _echoes(each, argument, is_hidden_key)]
            shown = [task.prompt, context, *(f"{name} {as_text(value)}" for name, value in leaves(results))]
            if not _was_shown(as_text(value), shown) and is_needed(calls[:at] + calls[at + 1 :]):
                return f"{result.name} was given {name}={value!r}, which no prompt or result had shown"
    return None


def _is_spelt_out(value: Any, prompt: str, earlier: Sequence[CallResult]) -> bool:
    """The usual case, which needs no closer look: it is a word of the prompt, or a whole value of a result."""
    text, written = str(value), orjson.dumps(value).decode()
    if f" {text} " in prompt:
        return True
    holders = (each for each in reversed(earlier) if written in each.text and text not in str(each.arguments))
    return any(written[0] == '"' or f":{written}," in each.text or f":{written}}}" in each.text for each in holders)


def _echoes(result: CallResult, argument: Argument, is_hidden_key: Callable[[Argument], bool]) -> bool:
    """Whether the call was itself given the key. A `limit` of 10 is not the key 10."""
    if as_text(argument.value).casefold() not in str(result.arguments).casefold():
        return False
    given = (argument._replace(name=name) for name, value in leaves(result.arguments) if value == argument.value)
    return not result.ok or not as_text(argument.value).isdigit() or any(map(is_hidden_key, given))


def _can_be_worked_out(argument: Argument, prompt: str) -> bool:
    """A date, an amount, a word, or the number beside one that the request names."""
    text = as_text(argument.value)
    if isinstance(argument.value, float) or _MEASURE.search(argument.name):
        return True
    if not any(map(str.isdigit, text)):
        return not (text.isupper() and len(text) > 4)
    if isinstance(argument.value, str) and _CALENDAR.fullmatch(text[:100]):
        return True
    own = [int(part) for part in _PARTS.findall(text) if part.isdigit() and len(part) < 20]
    named = [int(part) for part in _PARTS.findall(prompt) if part.isdigit() and len(part) < 20]
    return bool(own and _RELATIVE.search(prompt)) and any(abs(own[-1] - each) == 1 for each in named)


def _was_shown(key: str, texts: Iterable[str]) -> bool:
    """In any form: T-04817 was shown by "ticket 4,817", and ana-7 by a row that has both."""
    text = "\n".join(texts).casefold()
    parts = [part.lstrip("0") for part in _PARTS.findall(key.casefold())]
    known = {part.lstrip("0") for part in _PARTS.findall(text)}
    has_prefix = len(parts) > 1 and parts[0].isalpha()
    if known.issuperset(parts[has_prefix:]):
        return True
    for token in tokens_of(text) if any(len(part) < 10 for part in parts if part not in known) else ():
        readings = (part for reading in ((token,), *token.readings) for part in reading)
        known.update(str(each.key) for each in readings if isinstance(each.key, Decimal))
        known.update(part.lstrip("0") for part in _PARTS.findall(token.text))
    return known.issuperset(parts[has_prefix:])
