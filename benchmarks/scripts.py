"""The actions that the benchmarks play."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import envsched_gym as eg


class Scripts(Protocol):
    def __getitem__(self, task: str, /) -> Sequence[Any]:
        """The actions of one episode of the task, its final reply included."""


def as_calls(registry: eg.Registry, tool: str | None = None) -> Scripts:
    return _with_calls(registry, lambda call: call | {"name": tool or call["name"]})


def as_text(registry: eg.Registry) -> Scripts:
    return _with_calls(
        registry, lambda call: f"I will call {call['name']}.\n<tool_call>\n{json.dumps(call)}\n</tool_call>"
    )


def _with_calls(registry: eg.Registry, write: Callable[[Any], Any]) -> Scripts:
    return {
        task.id: [each if isinstance(each, str) else write(each) for each in task.actions] for task in registry.tasks
    }


class Varied:
    """Seeded departures from each solution, drawn anew for every episode. The rates are a guess, not a model's.

    Before each call, a rollout stops early (5%), makes a look-up from another task (20%), or makes the call with
    an argument missing (10%). It takes one argument from another task's call of the tool (10%). Its reply has
    words of its own around the answer, or around another task's (25%).
    """

    def __init__(self, registry: eg.Registry, seed: int = 0) -> None:
        self._registry, self._rng = registry, random.Random(seed)
        self._look_ups, self._calls = defaultdict(list), defaultdict(list)
        for task in registry.tasks:
            calls = [each for each in task.actions if not isinstance(each, str)]
            for call, result in zip(calls, registry.environments[task.env].replay(task), strict=True):
                self._calls[task.env, call["name"]].append(call)
                self._look_ups[task.env] += [call] * (result.ok and not result.changes)

    def __getitem__(self, task_id: str, /) -> Sequence[Any]:
        task, rng, actions = self._registry.task(task_id), self._rng, []
        has_stopped = False
        for call in task.actions:
            if isinstance(call, str):
                other = rng.choice(self._registry.environments[task.env].tasks).answer
                actions.append(f"Certainly. {rng.choice([call, call, call, other])} Is there anything else?")
                has_stopped = False
                continue
            if has_stopped := has_stopped or rng.random() < 0.05:
                continue
            if rng.random() < 0.2:
                actions.append(rng.choice(self._look_ups[task.env] or [call]))
            arguments = dict(call["arguments"])
            name = rng.choice(list(arguments) or [None])
            if rng.random() < 0.1:
                actions.append(call | {"arguments": {key: each for key, each in arguments.items() if key != name}})
            if name and rng.random() < 0.1:
                arguments[name] = rng.choice(self._calls[task.env, call["name"]])["arguments"].get(name)
            actions.append(call | {"arguments": arguments})
        return actions
