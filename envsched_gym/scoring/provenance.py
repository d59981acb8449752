"""Where each argument of an episode's calls came from."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from envsched_gym.core import CallResult
from envsched_gym.scoring.replies import mentions
from envsched_gym.scoring.replies.phrases import spellings
from envsched_gym.scoring.replies.seen import prose
from envsched_gym.spec.values import as_json, as_text, leaves

Source = Literal["prompt", "result", "context", "unseen"]


class Argument(NamedTuple):
    call: int
    name: str
    value: Any
    source: Source


def trace(prompt: str, context: str, log: Sequence[CallResult]) -> Iterator[Argument]:
    """Each text or number that was passed. `context` is the instructions and the tools' schemas.

    A result that only echoes what its own call was given reveals nothing.
    """
    given = prompt.casefold()
    results: list[tuple[str, set[str]]] = []
    for index, result in enumerate(log):
        passed = set()
        for name, value in leaves(result.arguments):
            text = as_text(value).casefold()
            passed.add(text)
            escaped = as_json(text)[1:-1]
            source: Source = "unseen"
            if _stands_in(text, given):
                source = "prompt"
            elif any(text not in echoes and _stands_in(escaped, seen) for seen, echoes in results):
                source = "result"
            elif _stands_in(text, context) or _stands_in(escaped, context):
                source = "context"
            elif any(map(prose(prompt).keys.issuperset, spellings(as_text(value)))) and mentions(
                prompt, as_text(value)
            ):
                source = "prompt"
            yield Argument(index, name, value, source)
        results.append((result.text.casefold(), passed))


def _stands_in(part: str, text: str) -> bool:
    """Whether it is there with no letter or digit touching it."""
    start = text.find(part)
    while start >= 0:
        end = start + len(part)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            return True
        start = text.find(part, start + 1)
    return False
