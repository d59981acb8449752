"""Scoring a finished episode."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

from envsched_gym.core import Call, Task, Transcript, Verdict
from envsched_gym.errors import ToolError
from envsched_gym.scoring import replies
from envsched_gym.scoring.checks import Check, check, compare, verdict_of, within
from envsched_gym.scoring.effects import NetEffects
from envsched_gym.scoring.guesses import find_guess, unseen
from envsched_gym.scoring.provenance import Argument
from envsched_gym.sources.code import Function
from envsched_gym.sources.sql.compiled import HiddenTask
from envsched_gym.sources.sql.tasks.expectation import Expectation
from envsched_gym.sources.sql.tools.state import State
from envsched_gym.spec.files.source import brief
from envsched_gym.spec.values import resolve

if TYPE_CHECKING:
    from envsched_gym.sources.sql.workspace import SqlWorkspace

_KEY_LIKE = re.compile(r"(?i)(?:^|_)(?:id|uuid|code|key|ref|number)s?$")


def score(task: Task, workspace: "SqlWorkspace", reply: str, transcript: Transcript) -> Verdict:
    verdict = verify(task, workspace, reply)
    guessed = workspace.changes and verdict.reward and _guess(workspace, task, reply, verdict.reward)
    return replace(verdict, guessed=guessed) if guessed else verdict


def verify(task: Task, workspace: "SqlWorkspace", reply: str) -> Verdict:
    """The verdict of everything but a judge, whose score multiplies this one."""
    if workspace.breach is not None:
        return Verdict(0.0, f"never: this became true: {_quote(workspace.breach, workspace.hidden)}")
    rules = workspace.hidden.rules
    common = list(_common_checks(workspace))
    verdicts = [
        verdict_of([*_checks(expectation, workspace, reply), *common], rules.partial_credit)
        for expectation in workspace.hidden.expectations
    ]
    best = max(verdicts, key=lambda verdict: (verdict.reward, -len(verdict.explanation)))
    if rules.function is None or best.reward == 0:
        return best
    return best.times(_ask_function(rules.function, task, workspace, reply))


def _checks(expectation: Expectation, workspace: "SqlWorkspace", reply: str) -> Iterator[Check]:
    """Of the state and the reply."""
    rules, tables, wanted = workspace.hidden.rules, workspace.database.tables, expectation.wanted
    # The solution's very changes need no reading, unless they are to be counted.
    if expectation.changes is not None and (workspace.changes != expectation.changes or rules.partial_credit):
        expected = expectation.reading(tables)
        actual = expected if workspace.changes == expectation.changes else NetEffects(workspace.changes, tables)
        yield from (within if rules.expect else compare)(expected.effects, actual.effects)
        wanted = expectation.wanted_after(actual, tables, rules.spec, rules.where)
    if wanted.answer is not None:
        right = replies.matches(reply, wanted.answer)
        yield Check(None if right else f"answer: expected {wanted.answer!r}, but the reply was {brief(reply)}")
    for phrase in wanted.mentions:
        yield check(replies.mentions(reply, phrase), f"mentions: the reply lacks {phrase!r}")


def _common_checks(workspace: "SqlWorkspace") -> Iterator[Check]:
    """Those that are the same for every ending."""
    rules = workspace.hidden.rules
    if rules.expect:
        unmet = workspace.broken(rules.expect, must_hold=True)
        for text in rules.expect:
            yield Check(f"expect: this is not true: {_quote(text, workspace.hidden)}" if text in unmet else None)
    for name in rules.spec.must_call:
        called = any(result.ok and result.name == name for result in workspace.log)
        yield check(called, f"must_call: {name} never succeeded")


def _quote(condition: str, hidden: HiddenTask) -> str:
    """On one line, with its values."""
    return re.sub(r"\$(\w+)", lambda name: brief(hidden.scope.get(name[1], name[0])), " ".join(condition.split()))


def _ask_function(function: Function, task: Task, workspace: "SqlWorkspace", reply: str) -> Verdict:
    try:
        with workspace.transaction(writes=True) as transaction:
            score: Any = function.call(State(transaction, resolve(workspace.compiled.constants)), reply, task)
    except Exception as error:
        raise function.blame(error) from error
    if score is None:
        return Verdict(0.0, f"Unscored: {function.reference} returned None.", scored=False)
    reward = score.reward if isinstance(score, Verdict) else score
    if not isinstance(reward, Real) or not 0 <= float(reward) <= 1:
        raise function.where.error(f"{function.reference} returned {brief(score)}. Return a number from 0 to 1.")
    return score if isinstance(score, Verdict) else Verdict(float(reward), f"{function.reference} gave {reward:g}.")


def _guess(workspace: "SqlWorkspace", task: Task, reply: str, reward: float) -> str | None:
    def is_hidden_key(argument: Argument) -> bool:
        if workspace.hidden.unseen is None:  # what the reference could not have seen either is the author's doing
            solved = workspace.anew().after(task.solution)
            workspace.hidden.unseen = {each.value for each in unseen(task, workspace.compiled.context, solved.log)}
        return argument.value not in workspace.hidden.unseen and _is_starting_key(workspace, argument)

    def is_needed(others: list[Call]) -> bool:
        return verify(task, workspace.anew().after(others), reply).reward < reward

    return find_guess(task, workspace.compiled.context, workspace.log, is_hidden_key, is_needed)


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
