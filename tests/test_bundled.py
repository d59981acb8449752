import json
from collections import Counter, defaultdict

import jsonschema_rs
import pytest

import envsched_gym as eg
from envsched_gym.bundled import ENVIRONMENTS, REGISTRY
from envsched_gym.spec import editor_schema
from envsched_gym.spec.files.yaml_reader import read_yaml
from envsched_gym.spec.values import resolve
from tests.helpers import play


@pytest.fixture(scope="module")
def suite():
    return eg.Registry.load()


def test_the_suite_is_large_and_varied(suite):
    assert len(suite.environments) >= 36
    assert len(suite.tasks) >= 2550
    for environment in suite.environments.values():
        assert len(environment.tools) >= 6
        assert len({task.template for task in environment.tasks}) >= 8
    assert {len(task.solution) for task in suite.tasks} >= {1, 2, 3, 4, 5, 6, 7, 8, 10, 12}
    assert sum(task.is_a_conversation for task in suite.tasks) >= 600
    recurring = Counter(topology for topology, _ in {(task.topology, task.env) for task in suite.tasks})
    assert sum(count >= 3 for count in recurring.values()) >= 12


def test_rows_templates_and_environments_are_held_out(suite):
    trained = [task for task in suite.tasks if task.split == "train"]
    templates, envs = {task.template for task in trained}, {task.env for task in trained}
    kinds = {(task.template in templates, task.env in envs) for task in suite.tasks if task.split == "test"}
    assert kinds == {(True, True), (False, True), (False, False)}


def test_every_solution_passes_without_a_judge_and_silence_never_does(suite):
    env = suite.make()
    for task in suite.tasks:
        env.reset(options={"task": task.id})
        assert env.step("")[1] == 0, task.id
        env.reset(options={"task": task.id})
        assert [env.step(action)[1] for action in task.actions][-1] == 1, task.id
        if not task.is_a_conversation:
            assert play(suite, *task.solution, task.answer, task=task).reward == 1, task.id


def test_no_fixed_reply_wins_most_of_a_template(suite):
    answers = defaultdict(Counter)
    for task in suite.tasks:
        answers[task.template][task.actions[-1] if task.is_a_conversation else task.answer] += 1
    assert [template for template, counts in answers.items() if max(counts.values()) > counts.total() / 2] == []


def test_no_environment_has_a_warning_and_all_verifiers_appear(suite):
    environments = [*suite.environments.values(), eg.Registry.load("complaints").environments["complaints"]]
    assert {each.name for each in environments} == {path.stem for path in ENVIRONMENTS.glob("*.yaml")}
    assert [str(fault) for each in environments for fault in each.warnings()] == []
    verifiers = {profile.verifier.split()[0] for each in environments for profile in each.profiles(each.tasks)}
    assert verifiers == {"state_diff", "exact_match", "llm_judge"}


def test_the_editors_schema_is_current_and_accepts_the_bundled_files():
    schema = json.loads(editor_schema.PATH.read_text())
    assert schema == editor_schema.editor_schema(), "Run `make schema`."
    validator = jsonschema_rs.validator_for(schema)
    for path in [*ENVIRONMENTS.glob("*.yaml"), *REGISTRY.glob("suites/*.yaml"), REGISTRY / "starter.yaml"]:
        assert validator.is_valid(resolve(read_yaml(path).node)), path
    assert not validator.is_valid({"name": "a", "tasks": {"t": {"promt": "Hi"}}})
