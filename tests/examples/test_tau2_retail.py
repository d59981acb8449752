import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import envsched_gym as eg
from tests.helpers import call, run_command

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data" / "tau2_retail"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"τ²-bench's retail data is not in {DATA}")
READERS = {"users": ("get_user_details", "user_id"), "orders": ("get_order_details", "order_id")}


def prepare(*words):
    script = ROOT / "examples" / "tau2_retail" / "prepare.py"
    return subprocess.run([sys.executable, script, *words], capture_output=True, text=True)


def records(name):
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    folder = tmp_path_factory.mktemp("retail")
    assert prepare(DATA, folder).returncode == 0
    return eg.Registry.load(folder)


@pytest.fixture(scope="module")
def database():
    return json.loads((DATA / "db.json").read_bytes())


def start(registry, task="0"):
    return registry.environments["retail"].start(registry.task(f"retail/{task}"))


def replay(registry, database, record, calls):
    """Check the failed calls and every changed row against upstream's, to the last digit. Return the reward."""
    episode = start(registry, record["task"])
    assert [index for index, call in enumerate(calls) if episode.step(call).errors] == record["failed_calls"]
    for table, rows in record["changes"].items():
        tool, key = READERS[table]
        for name, changed in rows.items():
            row = json.loads(episode.copy().step({"name": tool, "arguments": {key: name}}).observation)
            assert {field: value for field, value in row.items() if value is not None} == database[table][
                name
            ] | changed
    return episode.finish(episode.task.answer).reward


def test_every_reference_does_what_it_does_upstream(registry, database):
    references = records("reference.jsonl")
    assert [task.id for task in registry.tasks] == [f"retail/{each['task']}" for each in references]
    assert len(references) == 114
    for task, reference in zip(registry.tasks, references, strict=True):
        assert replay(registry, database, reference, task.solution) == 1


def test_every_recorded_episode_gets_upstreams_verdict(registry, database):
    episodes = records("episodes.jsonl")
    assert len(episodes) == 700
    for episode in episodes:
        assert replay(registry, database, episode, episode["calls"]) == episode["state_matches"]


def test_the_tools_take_upstreams_parameters(registry):
    def shape(schema):
        types = {name: inner.get("type", "string") for name, inner in schema["properties"].items()}
        return types, set(schema.get("required", ()))

    functions = [tool["function"] for tool in registry.environments["retail"].tools]
    upstream = json.loads((DATA / "tools.json").read_bytes())
    assert {each["name"]: shape(each["parameters"]) for each in functions} == {
        name: shape(schema) for name, schema in upstream.items()
    }


def test_what_upstream_wants_communicated_must_be_mentioned(registry):
    for upstream in json.loads((DATA / "tasks.json").read_bytes()):
        wanted = upstream["evaluation_criteria"]["communicate_info"]
        for said in (wanted, wanted[1:]):
            episode = start(registry, upstream["id"])
            for each in episode.task.solution:
                episode.step(each)
            assert episode.finish(f"Here you are: {' and '.join(said)}.").reward == (said == wanted)


def test_upstreams_texts_reach_the_agent_unchanged(registry):
    instructions = registry.environments["retail"].instructions
    assert instructions.startswith((DATA / "policy.md").read_text("utf-8").strip())
    assert "Confirmation is given" in instructions
    for task, upstream in zip(registry.tasks, json.loads((DATA / "tasks.json").read_bytes()), strict=True):
        assert upstream["user_scenario"]["instructions"]["reason_for_call"].strip() in task.prompt


def test_without_the_flags_check_finds_upstreams_faults(tmp_path, capsys, monkeypatch):
    prepare(DATA, tmp_path, "--no-flags")
    status, output = run_command(capsys, monkeypatch, "check", tmp_path, "--json")
    errors = [fault["message"] for fault in json.loads(output)["faults"] if fault["severity"] == "error"]
    failing = [
        f"The solution of retail/{each['task']} fails at call {index}"
        for each in records("reference.jsonl")
        for index in each["failed_calls"]
    ]
    assert (status, len(failing), len(errors)) == (1, 18, 25)
    assert [error.partition(",")[0] for error in errors if "fails at" in error] == failing
    assert sum(error.startswith("Doing nothing passes") for error in errors) == 7


def test_a_folder_without_the_data_is_refused_by_name(tmp_path):
    done = prepare(tmp_path, tmp_path / "out")
    assert done.returncode != 0
    assert "lacks db.json" in done.stderr
    assert not (tmp_path / "out").exists()


def calculate(registry, expression):
    return start(registry).step(call("calculate", expression=expression))


@pytest.mark.parametrize(("expression", "value"), [(" 2 + 3*4 ", 14), ("-(1.5 - 4) / 3", 0.83), ("0.1 + 0.2", 0.3)])
def test_calculate_rounds_to_cents(registry, expression, value):
    assert json.loads(calculate(registry, expression).observation) == value


@pytest.mark.parametrize(
    "expression",
    [
        "",
        "1/0",
        "9**9**9",
        "7 // 2",
        "abs(1)",
        "(1)(2)",
        "...",
        "()",
        "9" * 400,
        "(" * 999,
        "-" * 999 + "*",
        "1+" * 600,
    ],
    ids=lambda text: text[:10],
)
def test_calculate_refuses_all_but_arithmetic(registry, expression):
    assert calculate(registry, expression).errors


def test_no_expression_crashes_calculate(registry):
    rng = random.Random(0)
    texts = ["".join(rng.choices("0123456789+-*/(). ", k=rng.randint(1, 8))) for _ in range(2000)]
    assert {calculate(registry, text).errors for text in [*texts, "-" * 999 + "1"]} == {0, 1}
