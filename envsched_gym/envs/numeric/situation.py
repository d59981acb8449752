"""Everything that an agent has seen and done so far in an episode."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple, Self

import orjson

from envsched_gym.envs.numeric.blanks import REPLY, Blank, tool_blank
from envsched_gym.envs.numeric.menu import MAX_OPTIONS
from envsched_gym.envs.numeric.results import Anchors, Reading, Row, read_error, read_result
from envsched_gym.envs.numeric.values import Scalar, Value, find_values, stems
from envsched_gym.errors import UsageError

Use = tuple[str, Scalar]
"""A blank's path, and the key of a value that was put there."""


@dataclass(frozen=True, slots=True, eq=False)
class Toolbox:
    env: str
    choices: tuple[Blank, ...]
    """The tools, and then the reply."""


@dataclass(frozen=True, slots=True, eq=False)
class Briefing:
    """What the agent is told at the start."""

    toolbox: Toolbox
    cue: str
    stems: frozenset[str]
    asked: dict[Scalar, Value]
    """The prompt's values, plain words last."""
    anchors: Anchors


class Situation(NamedTuple):
    """Immutable, so that the episodes which branch from it can share it."""

    briefing: Briefing
    values: dict[Scalar, Value]
    """The prompt's, then those of the results from the latest back, then those of the instructions."""
    readings: Mapping[str, Reading]
    """The latest result of each tool, oldest first."""
    links: Mapping[Scalar, str]
    """By key, traits that tie a value to the prompt and the calls so far. Each begins with a space."""
    calls: tuple[tuple[frozenset[Use], str, str], ...] = ()
    """The values, the tool and the result of each call."""
    wasted: int = 0
    """How many of them failed, or only repeated an earlier call and its result."""
    used: frozenset[Use] = frozenset()
    left: tuple[Row, ...] = ()
    """The rows of the latest list that no call has touched since."""

    @classmethod
    def opening(cls, env: str, prompt: str, instructions: str, tools: Sequence[Mapping[str, Any]]) -> Self:
        briefing, values = _briefing(_toolbox(env, orjson.dumps(tools)), prompt, instructions)
        return cls(briefing, values, {}, dict.fromkeys(briefing.asked, " asked"))

    @property
    def last(self) -> str:
        return self.calls[-1][1] if self.calls else "^"

    def row_mates(self, keys: Set[Scalar]) -> set[Scalar]:
        """The keys of the listed rows that hold any of `keys`."""
        rows = (row for reading in self.readings.values() for row in reading.rows) if keys else ()
        return set().union(*(row.keys for row in rows if not row.keys.isdisjoint(keys)))

    def after(self, tool: str, uses: Iterable[Use], observation: str, failed: bool) -> "Situation":
        """The situation once a call has returned."""
        readings = {name: each for name, each in self.readings.items() if name != tool}
        recent = tuple(each.anchors for each in readings.values())[-2:]
        anchors = (self.briefing.anchors, *recent)
        readings[tool] = reading = read_error(observation) if failed else read_result(tool, observation, anchors)
        values = self.briefing.asked | reading.values | self.values
        for key in reading.values.keys() & self.values.keys():
            values[key] = _merged(self.values[key], reading.values[key])
        call = (uses := frozenset(uses)), tool, observation
        keys = {key for _, key in uses}
        links: dict[Scalar, str] = {}
        following = Situation(
            self.briefing,
            values,
            readings,
            links,
            (*self.calls, call),
            self.wasted + (failed or call in self.calls),
            self.used | uses,
            reading.rows or tuple(row for row in self.left if row.own.isdisjoint(keys)),
        )
        for trait, marked in [
            (" asked", self.briefing.asked),
            (" fresh", reading.values),
            (" used", {key for _, key in following.used}),
            (" just-used", keys),
            (" row-of-prompt", following.row_mates(self.briefing.asked.keys())),
            (" row-of-last-call", following.row_mates(keys)),
        ]:
            for key in marked:
                links[key] = links.get(key, "") + trait
        return following


@lru_cache(1024)
def _toolbox(env: str, tools: bytes) -> Toolbox:
    blanks = tuple(map(tool_blank, orjson.loads(tools)))
    if len(blanks) >= MAX_OPTIONS:
        raise UsageError(f"{env!r} has {len(blanks)} tools, and the numeric view takes {MAX_OPTIONS - 1}.")
    return Toolbox(env, (*blanks, REPLY))


@lru_cache(1 << 14)
def _briefing(toolbox: Toolbox, prompt: str, instructions: str) -> tuple[Briefing, dict[Scalar, Value]]:
    """With the values of both texts. Instructions are long, so their plain words are not on offer."""
    request = find_values(prompt, "prompt")
    asked = dict(sorted(request.values.items(), key=lambda item: not item[1].topic))
    rules = {
        key: value
        for key, value in find_values(instructions, "rule").values.items()
        if value.kind not in ("word", "name") and key not in asked
    }
    anchors = (
        *((value.topic or "prompt", key) for key, value in asked.items()),
        *(
            (trait, key)
            for key, value in asked.items()
            for trait in value.origin.split()
            if not value.topic and trait.startswith(("before:", "lead:"))
        ),
        *((f"rule:{key}", key) for key, value in rules.items() if value.kind != "text"),
    )
    cue = request.cue + " ?" * ("?" in prompt)
    return Briefing(toolbox, cue, stems(cue), asked, anchors), asked | rules


@lru_cache(1 << 16)
def _merged(old: Value, new: Value) -> Value:
    """A value that has appeared twice. It keeps its first spelling, and its latest row."""
    return old._replace(
        names=_union(old.names, new.names),
        origin=_union(old.origin, new.origin),
        topic=_union(old.topic, new.topic),
        row=new.row or old.row,
    )


def _union(left: str, right: str) -> str:
    return intern(" ".join(dict.fromkeys(f"{left} {right}".split())))
