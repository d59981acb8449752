"""Compiling what a template asks of an episode."""

from collections.abc import Mapping
from typing import Any

from envsched_gym.errors import suggest
from envsched_gym.sources.code import Function
from envsched_gym.sources.sql.compiled import VERIFIERS, TemplateRules
from envsched_gym.sources.sql.database.statement import Compiler, Statement
from envsched_gym.spec.files.source import Faults, Where
from envsched_gym.spec.models import EnvSpec, TaskSpec
from envsched_gym.spec.topology import parse_topology


def compile_rules(
    template: str,
    spec: TaskSpec,
    env: EnvSpec,
    compiler: Compiler,
    rows: list[Mapping[str, Any]],
    where: Where,
    top: Where,
) -> TemplateRules:
    known = rows[0]

    def conditions(texts: list[str], at: Where) -> dict[str, Statement]:
        return {text.strip(): compiler.condition(text, known, at / index) for index, text in enumerate(texts)}

    def inherited(key: str) -> tuple[Any, Where]:
        owner, at = (spec, where) if key in spec.model_fields_set else (env, top)
        return getattr(owner, key), at / key

    verifier, verifier_at = inherited("verifier")
    function = Function(verifier, verifier_at) if verifier and ":" in verifier else None
    verifier = "python" if function else verifier or "state_diff"
    if function:
        function.require_signature("state", "reply", "task", keywords=function.parameters & {"transcript"})
    rubric = inherited("rubric")[0] or ""
    faults = Faults()
    if function is None and verifier not in VERIFIERS:
        faults.add(
            verifier_at,
            f"Unknown verifier {verifier!r}. {suggest(verifier, (*VERIFIERS, 'module:function'))}",
        )
    if verifier == "exact_match" and spec.answer is None and not spec.mentions:
        faults.add(where, "exact_match needs an `answer` or `mentions`. Add one, or use `verifier: state_diff`.")
    if verifier == "llm_judge" and not rubric:
        faults.add(where, "llm_judge needs a `rubric`.")
    if verifier != "llm_judge" and spec.rubric:
        faults.add(where / "rubric", "Only a judge reads a rubric. Add `verifier: llm_judge`.")
    if spec.strict and (spec.answer is None or spec.mentions or spec.asks):
        faults.add(where / "strict", "strict needs an `answer`, and allows no `mentions` or `asks` beside it.")
    with faults.gather():
        topology = parse_topology(*inherited("topology"))
    with faults.gather():
        setup = [
            each
            for index, sql in enumerate(spec.setup)
            for each in compiler.script(sql, known, where / "setup" / index)
        ]
    with faults.gather():
        never = conditions(env.never, top / "never") | conditions(spec.never, where / "never")
    with faults.gather():
        expect = conditions(spec.expect, where / "expect")
    faults.raise_any()
    partial_credit = bool(inherited("partial_credit")[0])
    strict = bool(inherited("strict")[0]) and spec.answer is not None and not (spec.mentions or spec.asks)
    return TemplateRules(
        template, spec, where, verifier, function, rubric, partial_credit, strict, topology, setup, expect, never, rows
    )
