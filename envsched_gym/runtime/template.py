"""Building a template's tasks, each proved by replaying its solution."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from envsched_gym.errors import ToolError, suggest
from envsched_gym.runtime.database import UNCHANGED, Layer, merge
from envsched_gym.runtime.ending import Ending, Wanted
from envsched_gym.runtime.environment import HoldsOut
from envsched_gym.runtime.expansion import Instance, expand
from envsched_gym.runtime.goal import Goal
from envsched_gym.runtime.integrity import check_integrity
from envsched_gym.runtime.rules import compile_rules
from envsched_gym.runtime.solutions import Line, read_solution, replay_solution
from envsched_gym.runtime.task import Call, Task
from envsched_gym.runtime.tools import Tool
from envsched_gym.runtime.trail import Trail
from envsched_gym.runtime.transaction import Transaction
from envsched_gym.runtime.verifier import verify
from envsched_gym.runtime.world import World
from envsched_gym.spec.models import EnvSpec, TaskSpec
from envsched_gym.spec.source import Faults, Where
from envsched_gym.spec.tables import encode
from envsched_gym.spec.text import render, substitute
from envsched_gym.spec.values import resolve

_MOST_FAULTY_TASKS = 3  # of one template; the rest are likely to be more of the same
_MAKE_IT_COUNT = "Make its solution change the state, add `answer`, `mentions` or `must_call`, or say `no_op: true`."


class _Replay(NamedTuple):
    trail: Trail
    calls: list[Call]
    values: dict[str, Any]
    ending: Ending
    reply: str


class Template:
    """`tools` holds None for a tool that did not compile: a template that calls one is checked, but not replayed."""

    def __init__(self, name: str, env: EnvSpec, world: World, tools: Mapping[str, Tool | None], top: Where) -> None:
        self._id = f"{env.name}/{name}"
        self._env = env.name
        self._world = world
        self._spec = spec = env.tasks[name]
        self._where = where = top / "tasks" / name
        self._setups: dict[tuple[Any, ...], Layer] = {}
        faults = Faults()
        with faults.gather():
            self._solutions = _read_solutions(spec, tools, where)
        with faults.gather():
            self._instances = expand(self._id, spec, world.database, world.constants, where)
            self.rules = compile_rules(spec, env, world.database.compiler, self._instances[0].values, where, top)
        for index, tool in enumerate(spec.must_call):
            if tool not in tools:
                faults.add(where / "must_call" / index, f"There is no tool {tool!r}. {suggest(tool, tools)}")
        if not any(map(str.strip, spec.prompt)):
            faults.add(where, f"{self._id} needs a prompt.")
        faults.raise_any()
        if any(tools[line.tool] is None for lines in self._solutions for line in lines):
            self._instances = []

    def __len__(self) -> int:
        return len(self._instances)

    def build(self, holds_out: HoldsOut, faults: Faults) -> list[tuple[Task, Goal]]:
        built, faulty = [], 0
        for instance in self._instances:
            own = Faults()
            with own.gather():
                built.append(self._build(instance, holds_out, own))
            faults += own
            if (faulty := faulty + bool(own)) == _MOST_FAULTY_TASKS:
                break
        return built

    def _build(self, instance: Instance, holds_out: HoldsOut, faults: Faults) -> tuple[Task, Goal]:
        spec, where = self._spec, self._where
        scope = {name: encode(value) for name, value in instance.values.items()}
        goal = Goal(self.rules, scope, self._setup(instance.id, scope))
        prompt = instance.prompt(spec, where)
        replays = [self._replay(instance, lines, goal, faults) for lines in self._solutions]
        goal.endings = [replay.ending for replay in replays]
        calls, values, reply = replays[0].calls, replays[0].values, replays[0].reply
        goal.rubric = render(self.rules.rubric, values, where / "rubric")
        held_out = spec.split == "test" or holds_out(instance.id, self._id, self._env)
        task = Task(
            id=instance.id,
            env=self._env,
            template=self._id,
            prompt=prompt,
            solution=calls,
            answer=reply,
            topology=self.rules.topology.text,
            split="test" if held_out else "train",
            extra=resolve(substitute(spec.extra, values, where / "extra")),
        )
        if not faults and goal.endings[0].changes is not None:
            for replay in replays:
                self._prove_passes(task, replay)
        self._prove_not_free(task, goal, "Fix its failing call." if faults else _MAKE_IT_COUNT)
        return task, goal

    def _replay(self, instance: Instance, lines: list[Line], goal: Goal, faults: Faults) -> _Replay:
        spec, trail, values = self._spec, Trail(self._world, goal), dict(instance.values)
        calls = replay_solution(instance.id, lines, trail, values, faults)
        wanted = Wanted.of(spec, values, self._where)
        judged_alone = self.rules.function is not None and spec.solution is None and not spec.solutions
        quotes_keys = wanted.text and any(trail.database.tables[table].generated for table, _ in trail.changes)
        results = {line.keep_as: values[line.keep_as] for line in lines if line.keep_as and quotes_keys}
        ending = Ending(None if judged_alone else trail.changes, wanted, instance.values if results else {}, results)
        reply = render(spec.example_reply, values, self._where / "example_reply") or wanted.text
        return _Replay(trail, calls, values, ending, reply)

    def _prove_passes(self, task: Task, replay: _Replay) -> None:
        verdict = verify(task, replay.trail, replay.reply)
        if verdict.reward < 1 and verdict.scored:
            hint = " If it needs another reply, give one as `example_reply`." if self.rules.function else ""
            raise self._where.error(
                f"The solution of {task.id}, with the reply {replay.reply!r}, fails its own verifier: {verdict}{hint}"
            )

    def _prove_not_free(self, task: Task, goal: Goal, advice: str) -> None:
        spec = self._spec
        if spec.no_op or spec.answer or spec.mentions or spec.must_call or self.rules.verifier == "llm_judge":
            return
        if verify(task, Trail(self._world, goal), "").reward == 1:
            raise self._where.error(f"Doing nothing passes {task.id}. {advice}")

    def _setup(self, task_id: str, scope: dict[str, Any]) -> Layer:
        statements = self.rules.setup
        if not statements:
            return UNCHANGED
        bound = tuple(repr(scope[name]) for statement in statements for name in statement.names)
        if bound not in self._setups:
            try:
                with Transaction(self._world.database, loading=True) as transaction:
                    for statement in statements:
                        transaction.all(statement.sql, scope)
                    check_integrity(transaction)
            except ToolError as error:
                raise (self._where / "setup").error(f"The setup of {task_id} failed. {error}") from None
            self._setups[bound] = Layer(merge({}, transaction.changes))
        return self._setups[bound]


def _read_solutions(spec: TaskSpec, tools: Mapping[str, Tool | None], where: Where) -> list[list[Line]]:
    if spec.solution is not None and spec.solutions:
        raise (where / "solutions").error("Give `solution` or `solutions`, not both.")
    written = [(calls, where / "solutions" / index) for index, calls in enumerate(spec.solutions)]
    written = written or [(spec.solution or [], where / "solution")]
    count = max(len(calls) for calls, _ in written)
    for index in set(spec.may_fail) - set(range(count)):
        raise (where / "may_fail").error(f"There is no call {index}: the solution has {count}, counted from 0.")
    return [read_solution(calls, spec.may_fail, tools, at) for calls, at in written]
