"""Building a template's tasks, each proved by replaying its solution."""

from collections.abc import Mapping
from typing import Any

from envsched_gym.errors import ToolError, suggest
from envsched_gym.runtime.database import UNCHANGED, Layer, merge
from envsched_gym.runtime.environment import HoldsOut
from envsched_gym.runtime.expansion import Instance, expand
from envsched_gym.runtime.goal import Goal
from envsched_gym.runtime.integrity import check_integrity
from envsched_gym.runtime.rules import compile_rules
from envsched_gym.runtime.solutions import Line, read_solution, replay_solution
from envsched_gym.runtime.task import Task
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
        trails, replays = [], []
        for lines in self._solutions:
            trails.append(Trail(self._world, goal))
            values = dict(instance.values)
            replays.append((replay_solution(instance.id, lines, trails[-1], values, faults), values))
        calls, values = replays[0]
        if self.rules.function is None or spec.solution is not None or spec.solutions:
            goal.outcomes = [trail.changes for trail in trails]
        goal.answer = None if spec.answer is None else self._reply_part(spec.answer, values, where / "answer")
        goal.mentions = [self._reply_part(text, values, where / "mentions") for text in spec.mentions]
        goal.rubric = render(self.rules.rubric, values, where / "rubric")
        held_out = spec.split == "test" or holds_out(instance.id, self._id, self._env)
        task = Task(
            id=instance.id,
            env=self._env,
            template=self._id,
            prompt=prompt,
            solution=calls,
            answer=goal.answer or ", ".join(goal.mentions),
            topology=self.rules.topology.text,
            split="test" if held_out else "train",
            extra=resolve(substitute(spec.extra, values, where / "extra")),
        )
        self._prove(task, goal, trails if goal.outcomes and not faults else [])
        return task, goal

    def _reply_part(self, text: str, values: Mapping[str, Any], where: Where) -> str:
        if substitute(text, values, where) is None or not (rendered := render(text, values, where).strip()):
            raise where.error(f"{text!r} is empty or NULL for a task of {self._id}. Leave such rows out of for_each.")
        return rendered

    def _prove(self, task: Task, goal: Goal, solved: list[Trail]) -> None:
        for trail in solved:
            if (verdict := verify(task, trail, task.answer)).reward < 1 and verdict.scored:
                raise self._where.error(f"The solution of {task.id} does not pass its own verifier: {verdict}")
        if self._spec.no_op or self.rules.verifier == "llm_judge" or task.answer or self._spec.must_call:
            return
        if verify(task, Trail(self._world, goal), "").reward == 1:
            raise self._where.error(
                f"Doing nothing passes {task.id}. Make its solution change the state, add `answer`, `mentions` "
                "or `must_call`, or say `no_op: true`."
            )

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
