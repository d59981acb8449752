"""The actions that the benchmarks play."""

import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import envsched_gym as eg


class Scripts(Protocol):
    def __getitem__(self, task: str, /) -> Sequence[Any]:
        """The actions of one episode of the task, its final reply included."""


def as_calls(registry: eg.Registry, tool: str | None = None) -> Scripts:
    return {
        task.id: [*(call | {"name": tool or call["name"]} for call in task.solution), task.answer]
        for task in registry.tasks
    }


def as_text(registry: eg.Registry) -> Scripts:
    def text(call: Mapping[str, Any]) -> str:
        return f"I will call {call['name']} next.\n<tool_call>\n{json.dumps(call)}\n</tool_call>"

    return {task.id: [*map(text, task.solution), task.answer] for task in registry.tasks}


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
            for call, result in zip(task.solution, registry.environments[task.env].replay(task), strict=True):
                self._calls[task.env, call["name"]].append(call)
                self._look_ups[task.env] += [call] * (result.ok and not result.changes)

    def __getitem__(self, task_id: str, /) -> Sequence[Any]:
        task, rng, actions = self._registry.task(task_id), self._rng, []
        for call in task.solution:
            if rng.random() < 0.05:
                break
            if rng.random() < 0.2:
                actions.append(rng.choice(self._look_ups[task.env] or [call]))
            arguments = dict(call["arguments"])
            name = rng.choice(list(arguments) or [None])
            if rng.random() < 0.1:
                actions.append(call | {"arguments": {key: each for key, each in arguments.items() if key != name}})
            if name and rng.random() < 0.1:
                arguments[name] = rng.choice(self._calls[task.env, call["name"]])["arguments"].get(name)
            actions.append(call | {"arguments": arguments})
        other = rng.choice(self._registry.environments[task.env].tasks)
        return [*actions, f"Certainly. {rng.choice([task, task, task, other]).answer} Is there anything else?"]
