"""Spotting a reward that was won by guessing a record's key. Training on it would teach the guess."""

import re

from envsched_gym.runtime.provenance import Argument, trace
from envsched_gym.runtime.task import Call, Task
from envsched_gym.runtime.trail import Trail
from envsched_gym.runtime.verifier import verify

_KEY_LIKE = re.compile(r"(?i)(?:^|_)(?:id|uuid|code|key|ref|number)s?$")


def find_guess(task: Task, trail: Trail, reply: str, reward: float) -> str | None:
    """Evidence that a write used an existing key that the agent was never shown, and that the reward needed it."""
    if not trail.changes or reward == 0:
        return None
    calls = [Call(name=result.name, arguments=result.arguments) for result in trail.log]
    if calls == task.solution:
        return None
    for argument in _unseen(task, trail):
        if not trail.log[argument.call].changes or _is_excused(task, trail, argument):
            continue
        if not _is_starting_key(trail, argument):
            continue
        without = trail.anew().after(calls[: argument.call] + calls[argument.call + 1 :])
        if verify(task, without, reply).reward < reward:
            tool = trail.log[argument.call].name
            return f"{tool} was given {argument.name}={argument.value!r}, which no prompt or result had shown"
    return None


def _unseen(task: Task, trail: Trail) -> list[Argument]:
    return [each for each in trace(task.prompt, trail.world.context, trail.log) if each.source == "unseen"]


def _is_excused(task: Task, trail: Trail, argument: Argument) -> bool:
    """Whether the reference could not have seen the value either, which is the author's doing."""
    if trail.goal.unseen is None:
        trail.goal.unseen = {each.value for each in _unseen(task, trail.anew().after(task.solution))}
    return argument.value in trail.goal.unseen


def _is_starting_key(trail: Trail, argument: Argument) -> bool:
    tables = trail.database.tables.values()
    named = {table.name for table in tables if table.key_names == [argument.name]}
    named |= {
        column.spec.ref
        for table in tables
        for column in table.columns
        if column.name == argument.name and column.spec.ref
    }
    if not named and _KEY_LIKE.search(argument.name):
        named = {table.name for table in tables if len(table.key) == 1}
    key = (argument.value,)
    with trail.anew().transaction() as start:
        return any(start.first(trail.database.sql[name].select, key) for name in named)
