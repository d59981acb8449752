"""Scoring a finished episode."""

import re
from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any

from envsched_gym.core import Task, Verdict
from envsched_gym.scoring import replies
from envsched_gym.scoring.checks import Check, check, compare, verdict_of, within
from envsched_gym.scoring.effects import NetEffects
from envsched_gym.sources.code import Function
from envsched_gym.sources.sql.compiled import HiddenTask
from envsched_gym.sources.sql.tasks.expectation import Expectation
from envsched_gym.sources.sql.tools.state import State
from envsched_gym.spec.files.source import brief
from envsched_gym.spec.values import resolve

if TYPE_CHECKING:
    from envsched_gym.sources.sql.workspace import SqlWorkspace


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
