"""Spotting a reward that was won by guessing a record's key. Training on it would teach the guess."""

from collections.abc import Callable, Sequence

from envsched_gym.core import Call, CallResult, Task
from envsched_gym.scoring.provenance import Argument, trace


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
    for argument in unseen(task, context, log) if calls != task.solution else ():
        at = argument.call
        if log[at].changes and is_hidden_key(argument) and is_needed(calls[:at] + calls[at + 1 :]):
            return f"{log[at].name} was given {argument.name}={argument.value!r}, which no prompt or result had shown"
    return None
