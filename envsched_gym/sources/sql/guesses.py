"""Which arguments are keys of starting rows, for the search for a guess."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from envsched_gym.core import Call, Task
from envsched_gym.errors import ToolError
from envsched_gym.scoring.guesses import find_guess, unseen
from envsched_gym.scoring.provenance import Argument

if TYPE_CHECKING:
    from envsched_gym.sources.sql.workspace import SqlWorkspace

_KEY_LIKE = re.compile(r"(?i)(?:^|_)(?:id|uuid|code|key|ref|number)s?$")


def guess_in(workspace: "SqlWorkspace", task: Task, earns_less: Callable[[list[Call]], bool]) -> str | None:
    hidden, context = workspace.hidden, workspace.compiled.context

    def is_needed(argument: Argument, others: list[Call]) -> bool:
        if hidden.unseen is None:  # what a reference could not have seen either is the author's doing
            logs = (workspace.anew().after(each.calls).log for each in hidden.expectations)
            hidden.unseen = {each.value for log in logs for each in unseen(task, context, log)}
        excused = argument.value in hidden.unseen or argument.name in hidden.rules.spec.derived
        return not excused and earns_less(others)

    return find_guess(task, context, workspace.log, partial(_is_starting_key, workspace), is_needed)


def _is_starting_key(workspace: "SqlWorkspace", argument: Argument) -> bool:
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
    with suppress(ToolError), workspace.anew().transaction() as start:
        return any(start.first(workspace.database.sql[name].select, key) for name in named)
    return False  # SQLite cannot even take the value
