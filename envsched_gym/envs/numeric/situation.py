"""Everything that an agent has seen and done so far in an episode."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import orjson

from envsched_gym.envs.numeric.results import Anchors, Reading, Row, read_error, read_result
from envsched_gym.envs.numeric.slots import Slot, tool_slot
from envsched_gym.envs.numeric.values import Scalar, Value, read_text, stems

Use = tuple[str, Scalar]
"""A slot's path, and the key of a value that was put there."""


@dataclass(frozen=True, slots=True, eq=False)
class Briefing:
    """What the agent is told at the start."""

    env: str
    tools: tuple[Slot, ...]
    cue: str
    stems: frozenset[str]
    asked: Mapping[Scalar, Value]
    """The prompt's values, plain words last."""
    anchors: Anchors


@dataclass(frozen=True, slots=True, eq=False)
class Situation:
    """Immutable, so that the episodes which branch from it can share it."""

    briefing: Briefing
    values: Mapping[Scalar, Value]
    readings: Mapping[str, Reading]
    """The latest result of each tool, oldest first."""
    calls: tuple[tuple[frozenset[Use], str, str], ...] = ()
    """The values, the tool and the result of each call."""
    wasted: int = 0
    """How many of them failed, or only repeated an earlier call and its result."""
    used: frozenset[Use] = frozenset()
    left: tuple[Row, ...] = ()
    """The rows of the latest list that no call has touched since."""

    @classmethod
    def opening(cls, env: str, prompt: str, instructions: str, tools: Sequence[Mapping[str, Any]]) -> Self:
        request = read_text(prompt, "prompt")
        asked = dict(sorted(request.values.items(), key=lambda item: item[1].kind == "word"))
        rules = {
            key: value
            for key, value in read_text(instructions, "rule").values.items()
            if value.kind not in ("word", "name") and key not in asked
        }
        anchors = (
            *((value.topic or "prompt", key) for key, value in asked.items()),
            *((f"rule:{key}", key) for key, value in rules.items() if value.kind != "text"),
        )
        slots = _tool_slots(orjson.dumps(tools))
        return cls(Briefing(env, slots, request.cue, stems(request.cue), asked, anchors), asked | rules, {})

    @property
    def last(self) -> str:
        return self.calls[-1][1] if self.calls else "^"

    @property
    def just_used(self) -> set[Scalar]:
        """The keys in the latest call."""
        return {key for uses, _, _ in self.calls[-1:] for _, key in uses}

    def after(self, tool: str, uses: Iterable[Use], observation: str, failed: bool) -> "Situation":
        """The situation once a call has returned."""
        readings = {name: each for name, each in self.readings.items() if name != tool}
        if failed:
            reading = read_error(observation)
        else:
            recent = [
                (f"^{name}", key) for each in list(readings.values())[-2:] for name, key in each.anchors
            ]
            reading = read_result(tool, observation, (*self.briefing.anchors, *recent))
        values = dict(self.values)
        for key, value in reading.values.items():
            values[key] = _merged(values[key], value) if key in values else value
        uses = frozenset(uses)
        keys = frozenset(key for _, key in uses)
        left = reading.rows or tuple(row for row in self.left if row.own.isdisjoint(keys))
        readings[tool] = reading
        call = uses, tool, observation
        wasted = self.wasted + (failed or call in self.calls)
        return Situation(self.briefing, values, readings, (*self.calls, call), wasted, self.used | uses, left)


@lru_cache(1024)
def _tool_slots(tools: bytes) -> tuple[Slot, ...]:
    return tuple(map(tool_slot, orjson.loads(tools)))


@lru_cache(1 << 16)
def _merged(old: Value, new: Value) -> Value:
    """A value that has appeared twice. It keeps its first spelling, and its latest row."""
    in_row = new if new.row or not old.row else old
    return old._replace(
        names=_union(old.names, new.names),
        origin=_union(old.origin, new.origin),
        topic=_union(old.topic, new.topic),
        row=in_row.row,
        siblings=in_row.siblings,
    )


def _union(left: str, right: str) -> str:
    return " ".join(dict.fromkeys(f"{left} {right}".split()))
