"""Building a template's tasks, each proved by replaying its solution."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from envsched_gym.core import Task
from envsched_gym.errors import ToolError, suggest
from envsched_gym.sources.sql.compiled import CompiledEnv, HiddenTask
from envsched_gym.sources.sql.database.integrity import check_integrity
from envsched_gym.sources.sql.database.shared import UNCHANGED, Layer
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.sources.sql.tasks.deriving import derive
from envsched_gym.sources.sql.tasks.expansion import ExpandedRow, expand
from envsched_gym.sources.sql.tasks.expectation import Expectation
from envsched_gym.sources.sql.tasks.rules import compile_rules
from envsched_gym.sources.sql.tasks.solutions import SolutionLine, read_solution, replay_solution
from envsched_gym.sources.sql.tools.tool import Tool
from envsched_gym.sources.sql.verifier import verify
from envsched_gym.sources.sql.workspace import SqlWorkspace
from envsched_gym.spec.files.source import Faults, Where
from envsched_gym.spec.models import EnvSpec, TaskSpec
from envsched_gym.spec.tables import bindings
from envsched_gym.spec.text import render, substitute
from envsched_gym.spec.values import resolve

_MOST_FAULTY_TASKS = 3  # of one template; the rest are likely to be more of the same
_MAKE_IT_COUNT = "Make its solution change the state, add `answer`, `mentions` or `must_call`, or say `no_op: true`."


class _Replay(NamedTuple):
    workspace: SqlWorkspace
    values: dict[str, Any]
    expectation: Expectation
    reply: str


class Template:
    """`tools` holds None for a tool that did not compile: a template that calls one is checked, but not replayed."""

    def __init__(
        self, name: str, env: EnvSpec, compiled: CompiledEnv, tools: Mapping[str, Tool | None], top: Where
    ) -> None:
        self._id = f"{env.name}/{name}"
        self._env = env.name
        self._compiled = compiled
        self._spec = spec = env.tasks[name]
        self._where = where = top / "tasks" / name
        self._setups: dict[tuple[Any, ...], Layer] = {}
        faults = Faults()
        with faults.gather():
            self._solutions = _read_solutions(spec, tools, where)
        with faults.gather():
            self._instances = expand(self._id, spec, compiled.database, compiled.constants, where)
            rows: list[Mapping[str, Any]] = [instance.values for instance in self._instances]
            self.rules = compile_rules(self._id, spec, env, compiled.database.compiler, rows, where, top)
        for index, either in enumerate(spec.must_call):
            for tool in [each for each in either if each not in tools]:
                faults.add(where / "must_call" / index, f"There is no tool {tool!r}. {suggest(tool, tools)}")
        if not any(map(str.strip, spec.prompt)):
            faults.add(where, f"{self._id} needs a prompt.")
        faults.raise_any()
        if any(tools[line.tool] is None for lines in self._solutions for line in lines):
            self._instances = []

    def __len__(self) -> int:
        return len(self._instances)

    def build(self, faults: Faults) -> list[tuple[Task, HiddenTask]]:
        built, faulty = [], 0
        for instance in self._instances:
            own = Faults()
            with own.gather():
                built.append(self._build(instance, own))
            faults += own
            if (faulty := faulty + bool(own)) == _MOST_FAULTY_TASKS:
                break
        return built

    def _build(self, instance: ExpandedRow, faults: Faults) -> tuple[Task, HiddenTask]:
        spec, where = self._spec, self._where
        scope = bindings(instance.values)
        hidden = HiddenTask(self.rules, scope, self._setup(instance.id, scope))
        prompt = instance.prompt(spec, where)
        replays = [self._replay(instance, prompt, lines, hidden, faults) for lines in self._solutions]
        hidden.expectations = [replay.expectation for replay in replays]
        _, values, first, reply = replays[0]
        hidden.rubric = render(self.rules.rubric, values, where / "rubric")
        task = Task(
            id=instance.id,
            env=self._env,
            template=self._id,
            prompt=prompt,
            solution=first.calls,
            answer=first.wanted.bare if spec.answer is not None and not first.wanted.is_read else reply,
            actions=[*first.calls, reply],
            topology=self.rules.topology.text,
            split=spec.split,
            extra=resolve(substitute(spec.extra, values, where / "extra")),
        )
        if not faults and hidden.expectations[0].changes is not None:
            for replay in replays:
                self._prove_passes(task, replay)
        self._prove_not_free(task, hidden, "Fix its failing call." if faults else _MAKE_IT_COUNT)
        return task, hidden

    def _replay(
        self, instance: ExpandedRow, prompt: str, lines: list[SolutionLine], hidden: HiddenTask, faults: Faults
    ) -> _Replay:
        workspace, values = SqlWorkspace(self._compiled, hidden), dict(instance.values)
        calls = replay_solution(instance.id, lines, workspace, values, faults)
        kept = {line.keep_as: values[line.keep_as] for line in lines if line.keep_as}
        return _Replay(workspace, values, *derive(workspace, calls, prompt, instance.values, kept))

    def _prove_passes(self, task: Task, replay: _Replay) -> None:
        verdict = verify(task, replay.workspace, replay.reply)
        if verdict.reward < 1 and verdict.scored:
            hint = " If it needs another reply, give one as `example_reply`." if self.rules.function else ""
            raise self._where.error(
                f"The solution of {task.id}, with the reply {replay.reply!r}, fails its own verifier: {verdict}{hint}"
            )

    def _prove_not_free(self, task: Task, hidden: HiddenTask, advice: str) -> None:
        spec = self._spec
        says_something = spec.answer or spec.mentions or spec.asks or spec.refuses
        if spec.no_op or says_something or spec.must_call or self.rules.verifier == "llm_judge":
            return
        if verify(task, SqlWorkspace(self._compiled, hidden), "", check_the_reply=False).reward == 1:
            raise self._where.error(f"Doing nothing passes {task.id}. {advice}")

    def _setup(self, task_id: str, scope: dict[str, Any]) -> Layer:
        statements = self.rules.setup
        if not statements:
            return UNCHANGED
        bound = tuple(repr(scope[name]) for statement in statements for name in statement.names)
        if bound not in self._setups:
            try:
                with Transaction(self._compiled.database, loading=True) as transaction:
                    for statement in statements:
                        transaction.all(statement.sql, scope)
                    check_integrity(transaction)
            except ToolError as error:
                raise (self._where / "setup").error(f"The setup of {task_id} failed. {error}") from None
            self._setups[bound] = transaction.layer()
        return self._setups[bound]


def _read_solutions(spec: TaskSpec, tools: Mapping[str, Tool | None], where: Where) -> list[list[SolutionLine]]:
    if spec.solution is not None and spec.solutions:
        raise (where / "solutions").error("Give `solution` or `solutions`, not both.")
    written = [(calls, where / "solutions" / index) for index, calls in enumerate(spec.solutions)]
    written = written or [(spec.solution or [], where / "solution")]
    count = max(len(calls) for calls, _ in written)
    for index in set(spec.may_fail) - set(range(count)):
        raise (where / "may_fail").error(f"There is no call {index}: the solution has {count}, counted from 0.")
    return [read_solution(calls, spec.may_fail, tools, at) for calls, at in written]
