"""Tools: checked arguments, then guarded SQL or a handler. A failed call changes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from envsched_gym.errors import ToolError
from envsched_gym.runtime.code import Function
from envsched_gym.runtime.database import Changes, Database, Transaction
from envsched_gym.runtime.integrity import check_integrity
from envsched_gym.runtime.state import State
from envsched_gym.runtime.statement import Compiler, Statement
from envsched_gym.spec import limits
from envsched_gym.spec.models import StepSpec, ToolSpec
from envsched_gym.spec.schemas import parameters_validator
from envsched_gym.spec.source import Faults, Where
from envsched_gym.spec.tables import encode
from envsched_gym.spec.text import check_names, render
from envsched_gym.spec.values import as_json, coerce

_DONE = {"ok": True}
_DEFAULT_ERRORS = {"one": "Not found.", "check": "Not allowed."}


class Result(NamedTuple):
    """What came of one call."""

    name: str
    arguments: dict[str, Any]
    ok: bool
    text: str
    """The observation, as JSON."""
    changes: Changes

    @classmethod
    def failure(cls, name: str, arguments: dict[str, Any], message: str) -> "Result":
        return cls(name, arguments, False, as_json({"error": message.encode(errors="replace").decode()}), {})


@dataclass(frozen=True, slots=True)
class SqlStep:
    verb: str
    statement: Statement
    otherwise: str | None
    where: Where


class Tool:
    def __init__(
        self, name: str, spec: ToolSpec, compiler: Compiler, constants: dict[str, Any], where: Where
    ) -> None:
        self.name = name
        self.validator = parameters_validator(spec.params, where / "params")
        self.parameters = self.validator.schema
        self.schema = {
            "type": "function",
            "function": {"name": name, "description": spec.description, "parameters": self.parameters},
        }
        properties = self.parameters["properties"]
        self._constants = constants
        self._scope = {key: encode(value) for key, value in constants.items()} | dict.fromkeys(properties)
        self._reals = [
            key
            for key, inner in properties.items()
            if inner is not True and inner and inner.get("type") == "number"
        ]
        self.handler = Function(spec.handler, where / "handler") if spec.handler else None
        self.steps = _compile_steps(spec.steps, compiler, set(self._scope), where / "steps")
        self._writes = self.handler is not None or any(step.statement.writes for step in self.steps)

    def call(self, database: Database, layers: Sequence[Changes], arguments: dict[str, Any]) -> Result:
        """Run on the database with an episode's changes laid over it."""
        arguments = coerce(arguments, self.parameters)
        if problem := self.validator.problem(arguments):
            return Result.failure(self.name, arguments, f"Invalid arguments for {self.name}: {problem}.")
        try:
            with database.transaction(layers, self._writes) as transaction:
                if self.handler:
                    reply = self._run_handler(self.handler, transaction, arguments)
                else:
                    reply = self._run_steps(transaction, arguments)
                if transaction.changes:
                    check_integrity(transaction)
            if len(reply) > limits.RESULT_BYTES:
                raise ToolError("The result is past the limit on size. Ask for less.")
        except ToolError as error:
            return Result.failure(self.name, arguments, str(error))
        return Result(self.name, arguments, True, reply.decode(), transaction.changes)

    def _run_handler(self, handler: Function, transaction: Transaction, arguments: dict[str, Any]) -> bytes:
        state = State(transaction, self._constants)
        omitted = dict.fromkeys(self.parameters["properties"])
        try:
            reply = handler.call(state, **omitted | orjson.loads(orjson.dumps(arguments)))  # a copy to keep
            state.save()
            return orjson.dumps(_DONE if reply is None else reply, option=orjson.OPT_NON_STR_KEYS)
        except ToolError:
            raise
        except Exception as error:
            raise handler.blame(error) from error

    def _run_steps(self, transaction: Transaction, arguments: dict[str, Any]) -> bytes:
        scope = self._scope | {key: encode(value) for key, value in arguments.items()}
        for key in self._reals:  # so that 5 and 5.0 divide alike
            scope[key] = scope[key] and float(scope[key])
        reply: Any = _DONE
        for step in self.steps:
            statement = step.statement
            if step.verb == "one":
                row = transaction.first(statement.sql, scope)
                if found := row is not None:
                    scope.update(zip(statement.columns, row, strict=True))
                    reply = statement.decode(row)
            elif step.verb == "all":
                reply = [statement.decode(row) for row in transaction.all(statement.sql, scope)]
                found = bool(reply)
            elif step.verb == "check":
                found = transaction.holds(statement, scope)
            else:
                transaction.all(statement.sql, scope)
                found = transaction.database.connection.changes() > 0
            if not found and step.otherwise is not None:
                raise ToolError(render(step.otherwise, scope, step.where))
        try:
            return orjson.dumps(reply)
        except TypeError:
            raise ToolError("The result holds bytes, which are not text.") from None


def _compile_steps(specs: list[StepSpec], compiler: Compiler, known: set[str], where: Where) -> list[SqlStep]:
    faults, steps = Faults(), []
    for index, spec in enumerate(specs):
        with faults.gather():
            steps.append(_compile_step(spec, compiler, known, where / index))
        if spec.one is not None and faults:  # the names that it would give are unknown
            break
    faults.raise_any()
    return steps


def _compile_step(spec: StepSpec, compiler: Compiler, known: set[str], where: Where) -> SqlStep:
    [verb] = spec.verbs
    compile_sql = compiler.condition if verb == "check" else compiler.statement
    statement = compile_sql(getattr(spec, verb), known, where / verb)
    if verb == "run" and not statement.writes:
        raise (where / verb).error("`run` is for INSERT, UPDATE and DELETE. Use `one` or `all` for a query.")
    if verb in ("one", "all") and not statement.columns:
        raise (where / verb).error(f"`{verb}` needs rows, and this gives none. Add RETURNING, or use `run`.")
    check_names(spec.otherwise or "", known, where / "else")
    if verb == "one":
        known.update(statement.columns)
    return SqlStep(
        verb, statement, spec.otherwise or _DEFAULT_ERRORS.get(verb), Where(where.file, where.line)
    )


def unknown_tool(name: str, tools: Mapping[str, Tool]) -> str:
    return f"Unknown tool {name[:80]!r}. The tools are: {', '.join(tools) or 'none'}."
