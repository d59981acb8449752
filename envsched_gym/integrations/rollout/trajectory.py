"""One episode, played by a served model."""

import asyncio
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

from envsched_gym.chat.actions import Truncate
from envsched_gym.chat.episode import Episode, Step
from envsched_gym.core import Task
from envsched_gym.integrations.rollout.model import Connection, Message, Reply, RequestFailed
from envsched_gym.scheduling import Outcome
from envsched_gym.sources.sql.environment import SqlEnvironment

_REASONING = ("reasoning", "reasoning_content")


@dataclass(slots=True)
class Trajectory:
    """`messages` and `tools` are ready for a chat template."""

    messages: list[Message]
    tools: list[dict[str, Any]]
    reward: float | None = None
    """None if it is unscored."""
    verdict: str = ""
    guessed: str | None = None
    truncated: bool = False
    """It ran into the token limit or `max_steps`, and so failed."""
    error: str | None = None
    """Why a request failed, if one did."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    choices: list[dict[str, Any]] = field(default_factory=list)
    """Each turn as the server sent it, with any log-probabilities and token ids."""

    @property
    def outcome(self) -> Outcome | None:
        return None if self.reward is None else Outcome(self.reward, guessed=self.guessed)


async def play(environment: SqlEnvironment, task: Task, connection: Connection, waiters: Executor) -> Trajectory:
    """`waiters` are threads that wait for a judge, so that the event loop does not."""
    episode = environment.start(task)
    trajectory = Trajectory(episode.opening(), environment.tools)
    while not episode.done:
        try:
            reply = await connection.ask(trajectory.messages, trajectory.tools)
        except RequestFailed as failure:
            trajectory.error, trajectory.verdict = str(failure), f"Unscored: a request failed ({failure})."
            return trajectory
        step = _take_turn(episode, reply, trajectory)
    verdict = await asyncio.get_running_loop().run_in_executor(waiters, lambda: step.verdict)
    assert verdict is not None
    trajectory.reward = verdict.reward if verdict.scored else None
    trajectory.verdict, trajectory.guessed, trajectory.truncated = verdict.explanation, verdict.guessed, step.truncated
    return trajectory


def _take_turn(episode: Episode, reply: Reply, trajectory: Trajectory) -> Step:
    message = reply.choice["message"] | {"role": "assistant"}
    step = episode.step(Truncate() if reply.choice.get("finish_reason") == "length" else message)
    said, *results = step.messages or [message]
    trajectory.messages += [said | {key: message[key] for key in _REASONING if message.get(key)}, *results]
    trajectory.choices.append(reply.choice)
    trajectory.prompt_tokens += reply.prompt_tokens
    trajectory.completion_tokens += reply.completion_tokens
    return step
