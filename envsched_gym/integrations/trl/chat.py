"""An episode as one sequence of tokens."""

from dataclasses import dataclass, field
from typing import NamedTuple

from envsched_gym.chat.actions import Truncate
from envsched_gym.chat.episode import Step
from envsched_gym.core import Task, Verdict
from envsched_gym.integrations.trl.template import Message, Template
from envsched_gym.sources.sql.environment import SqlEnvironment


class Turn(NamedTuple):
    """What the model wrote. Only vLLM says with which log-probabilities, and from which candidates."""

    ids: list[int]
    logprobs: list[float] | None = None
    candidates: list[list[int]] | None = None


@dataclass
class Completion:
    """Everything after the prompt, with an entry for each token in all but `messages`."""

    messages: list[Message] = field(default_factory=list)
    ids: list[int] = field(default_factory=list)
    written: list[int] = field(default_factory=list)
    """1 for the model's tokens, which are trained on, and 0 for tools' results."""
    logprobs: list[float] = field(default_factory=list)
    candidates: list[list[int]] = field(default_factory=list)

    def extend(self, turn: Turn, written: bool, limit: int) -> list[int]:
        """Add as much of `turn` as keeps the whole within `limit` tokens, and return those."""
        ids = turn.ids[: limit - len(self.ids)]
        self.ids += ids
        self.written += [int(written)] * len(ids)
        self.logprobs += (turn.logprobs or [0.0] * len(ids))[: len(ids)]
        self.candidates += (turn.candidates or [[each] for each in ids])[: len(ids)]
        return ids


class Chat:
    """Plays one episode. Tokens are only ever appended, so the model is trained on exactly what it sampled.

    An episode that runs out of tokens, or of the `rounds` of tool calls that it may have, fails.
    """

    def __init__(self, environment: SqlEnvironment, task: Task, template: Template, rounds: int) -> None:
        self._episode, self._tools = environment.start(task), environment.tools
        self._template, self._rounds = template, rounds
        self.opening = self._episode.opening()
        self.prompt = template.opening(self.opening, self._tools)
        self._room = template.room(task.id, len(self.prompt))
        self.completion = Completion()
        self.calls = self.errors = 0
        self._last: Step | None = None

    @property
    def done(self) -> bool:
        return self._episode.done

    @property
    def ids(self) -> list[int]:
        return self.prompt + self.completion.ids

    @property
    def verdict(self) -> Verdict:
        """Waits for the judge, if there is one."""
        assert self._last and self._last.verdict
        return self._last.verdict

    def take(self, turn: Turn) -> None:
        prefix = self.ids
        ids = self.completion.extend(turn, True, self._room)
        message = self._template.read(ids, prefix, self._tools)
        self.completion.messages.append(message)
        self._last = step = self._episode.step(message if self._template.ends_turn(ids) else Truncate())
        self.calls += len(step.messages[1:])
        self.errors += step.errors
        if not self.done and not (self._episode.steps <= self._rounds and self._show(_results(step))):
            self._last = self._episode.step(Truncate())

    def _show(self, results: list[Message]) -> bool:
        """Append tools' results, unless they would leave the model no room to go on."""
        ids = self._template.results(results)
        if fits := len(self.completion.ids) + len(ids) < self._room:
            self.completion.extend(Turn(ids), False, self._room)
            self.completion.messages += results
        return fits


def _results(step: Step) -> list[Message]:
    """In the form of transformers' chat templates, which know a result by its tool's name."""
    turn, *results = step.messages
    return [
        {"role": "tool", "name": call["function"]["name"], "content": result["content"]}
        for call, result in zip(turn["tool_calls"], results, strict=True)
    ]
