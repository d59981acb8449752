"""One attempt at one task."""

from concurrent.futures import Future
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import orjson

from envsched_gym.chat.actions import Truncate, Turn, read_action
from envsched_gym.chat.judge import Judge
from envsched_gym.core import Task, Verdict
from envsched_gym.errors import UsageError
from envsched_gym.scoring.guesses import find_guess
from envsched_gym.sources.sql.compiled import CompiledEnv, HiddenTask
from envsched_gym.sources.sql.tools.tool import CallResult
from envsched_gym.sources.sql.verifier import combine, verify
from envsched_gym.sources.sql.workspace import SqlWorkspace

Message = dict[str, Any]


@dataclass(slots=True)
class Step:
    observation: str
    messages: list[Message]
    """The assistant's turn and then each call's result, as OpenAI chat messages."""
    errors: int = 0
    terminated: bool = False
    truncated: bool = False
    _verdict: Verdict | None = None
    _opinion: Future[Verdict] | None = None

    @property
    def verdict(self) -> Verdict | None:
        """None until the last step. Waits for the judge, so step every episode before reading any verdict."""
        if self._verdict and self._opinion:
            return combine(self._verdict, self._opinion.result())
        return self._verdict


class Episode:
    __slots__ = ("_judge", "_requests", "_workspace", "done", "steps", "task")

    def __init__(self, task: Task, compiled: CompiledEnv, hidden: HiddenTask, judge: Judge | None) -> None:
        self.task = task
        self.steps = 0
        self.done = False
        self._workspace = SqlWorkspace(compiled, hidden)
        self._judge = judge
        self._requests = 0

    def opening(self) -> list[Message]:
        user = {"role": "user", "content": self.task.prompt}
        instructions = self._workspace.compiled.instructions
        return [{"role": "system", "content": instructions}, user] if instructions else [user]

    def step(self, action: Any) -> Step:
        if self.done:
            raise UsageError(f"The episode of {self.task.id} is over. Reset before the next step.")
        if isinstance(action, Truncate):
            return self._cut_short(Step("", []), "The reply was cut off.")
        turn = read_action(action)
        self.steps += 1
        if not turn.requests:
            return self._end(turn.content, turn.reply)
        step = self._run(turn)
        if self.steps >= self._workspace.compiled.max_steps:
            return self._cut_short(step, f"No final reply within {self.steps} steps.")
        return step

    def call(self, name: str, arguments: dict[str, Any]) -> CallResult:
        """Make one call from JSON-like arguments, without using up a step."""
        return self._workspace.call(name, arguments)

    def finish(self, reply: str) -> Verdict:
        verdict = self._end(reply, reply).verdict
        assert verdict is not None
        return verdict

    def copy(self) -> Self:
        """An independent episode at the same point. It shares all that calls never change in place."""
        twin = copy(self)
        twin._workspace = copy(self._workspace)
        return twin

    def snapshot(self) -> dict[str, Any]:
        """The episode as a small picklable dict, for `restore` on a new episode of the same task."""
        own = {name: getattr(self, name) for name in ("steps", "done", "_requests")}
        return {
            "episode": own,
            "trail": {name: getattr(self._workspace, name) for name in ("layer", "log", "breach")},
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        for target, values in ((self, snapshot["episode"]), (self._workspace, snapshot["trail"])):
            for name, value in values.items():
                setattr(target, name, value)

    def _run(self, turn: Turn) -> Step:
        calls: list[Message] = []
        messages: list[Message] = [{"role": "assistant", "content": turn.content, "tool_calls": calls}]
        errors = 0
        for name, arguments, json, call_id, problem in turn.requests:
            result = CallResult.failure(name, arguments, problem) if problem else self._workspace.call(name, arguments)
            errors += not result.ok
            self._requests += 1
            call_id = call_id or f"call_{self._requests}"
            calls.append({"id": call_id, "type": "function", "function": {"name": name, "arguments": json}})
            messages.append({"role": "tool", "tool_call_id": call_id, "content": result.text})
        observation = result.text if len(calls) == 1 else f"[{','.join(each['content'] for each in messages[1:])}]"
        return Step(observation, messages, errors)

    def _cut_short(self, step: Step, reason: str) -> Step:
        self.done = True
        return replace(step, truncated=True, _verdict=Verdict(0.0, reason))

    def _end(self, content: str, reply: str) -> Step:
        self.done = True
        verdict = verify(self.task, self._workspace, reply)
        if guessed := find_guess(self.task, self._workspace, reply, verdict.reward):
            verdict = replace(verdict, guessed=guessed)
        opinion = None
        if self._judge and verdict.reward > 0:
            opinion = self._judge.submit(self._workspace.hidden.rubric, self._record(reply))
        return Step("", [{"role": "assistant", "content": content}], 0, True, False, verdict, opinion)

    def _record(self, reply: str) -> dict[str, Any]:
        calls = [
            {"name": each.name, "arguments": each.arguments, "result": orjson.Fragment(each.text)}
            for each in self._workspace.log
        ]
        return {
            "instructions": self._workspace.compiled.instructions,
            "request": self.task.prompt,
            "calls": calls,
            "final_reply": reply.encode(errors="replace").decode(),
        }
