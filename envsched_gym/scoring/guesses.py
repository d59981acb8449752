"""Spotting a reward that was won by guessing a record's key. Training on it would teach the guess."""

import re

from envsched_gym.core import Call, Task
from envsched_gym.scoring.provenance import Argument, trace
from envsched_gym.sources.sql.verifier import verify
from envsched_gym.sources.sql.workspace import SqlWorkspace

_KEY_LIKE = re.compile(r"(?i)(?:^|_)(?:id|uuid|code|key|ref|number)s?$")


def find_guess(task: Task, workspace: SqlWorkspace, reply: str, reward: float) -> str | None:
    """Evidence that a write used an existing key that the agent was never shown, and that the reward needed it."""
    if not workspace.changes or reward == 0:
        return None
    calls = [Call(name=result.name, arguments=result.arguments) for result in workspace.log]
    if calls == task.solution:
        return None
    for argument in _unseen(task, workspace):
        if not workspace.log[argument.call].changes or _is_excused(task, workspace, argument):
            continue
        if not _is_starting_key(workspace, argument):
            continue
        without = workspace.anew().after(calls[: argument.call] + calls[argument.call + 1 :])
        if verify(task, without, reply).reward < reward:
            tool = workspace.log[argument.call].name
            return f"{tool} was given {argument.name}={argument.value!r}, which no prompt or result had shown"
    return None


def _unseen(task: Task, workspace: SqlWorkspace) -> list[Argument]:
    return [each for each in trace(task.prompt, workspace.compiled.context, workspace.log) if each.source == "unseen"]


def _is_excused(task: Task, workspace: SqlWorkspace, argument: Argument) -> bool:
    """Whether the reference could not have seen the value either, which is the author's doing."""
    if workspace.hidden.unseen is None:
        workspace.hidden.unseen = {each.value for each in _unseen(task, workspace.anew().after(task.solution))}
    return argument.value in workspace.hidden.unseen


def _is_starting_key(workspace: SqlWorkspace, argument: Argument) -> bool:
    tables = workspace.database.tables.values()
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
    with workspace.anew().transaction() as start:
        return any(start.first(workspace.database.sql[name].select, key) for name in named)
