"""`envsched rollout` against llama.cpp's server and a real model."""

import json
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest

from tests.integrations.llama_cpp.server import PATIENCE, request, serve

HERE = Path(__file__).parent
LAMPS = HERE.parents[2] / "examples" / "trainers" / "lamps.yaml"
GROUP_SIZE = 2


@pytest.fixture
def tool_template(tmp_path):
    """Qwen2.5's, with worked examples before the task."""
    qwen = distribution("trl").locate_file("trl/chat_templates/qwen2_5.jinja")
    path = tmp_path / "template.jinja"
    path.write_bytes((HERE / "examples.jinja").read_bytes() + qwen.read_bytes())
    return path


def rollout(url, environment, out, groups):
    words = [sys.executable, "-m", "envsched_gym", "rollout", environment, "--base-url", url, "--model", "smollm2"]
    words += ["--out", out, "--groups", groups, "--group-size", GROUP_SIZE, "--seed", 0, "--json"]
    words += ["--concurrency", 2, "--temperature", 0, "--max-tokens", 64]
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=PATIENCE)


def trajectories(out):
    return [json.loads(line) for line in (out / "trajectories.jsonl").read_bytes().splitlines()]


def roles(line):
    return [message["role"] for message in line["messages"]]


def test_the_converted_model_talks_sense(weights):
    question = [{"role": "user", "content": "What is the capital of France?"}]
    with serve(weights) as url:
        reply = request(f"{url}/chat/completions", messages=question, temperature=0, max_tokens=12)
    assert "Paris" in reply["choices"][0]["message"]["content"]


def test_a_model_solves_tasks_through_a_template_with_tools(weights, tool_template, tmp_path):
    with serve(weights, template=tool_template) as url:
        done = rollout(url, LAMPS, tmp_path / "run", groups=4)
    assert done.returncode == 0, done.stderr

    lines = trajectories(tmp_path / "run")
    assert [(line["scored"], line["error"]) for line in lines] == [(True, None)] * 4 * GROUP_SIZE
    solved = [line for line in lines if line["reward"] == 1]
    assert solved
    for line in solved:
        assert line["choices"][0]["finish_reason"] == "tool_calls"
        assert roles(line)[-3:] == ["assistant", "tool", "assistant"]
    summary = json.loads(done.stdout)
    for count in ("prompt_tokens", "completion_tokens"):
        assert all(line[count] > 0 for line in lines)
        assert summary[count] == sum(line[count] for line in lines)


def test_a_template_that_drops_the_tools_fails_the_run(weights, tmp_path):
    with serve(weights) as url:
        done = rollout(url, LAMPS, tmp_path / "run", groups=4)
    assert done.returncode != 0
    assert "no valid call" in done.stderr
    assert "chat template" in done.stderr


def test_a_chat_that_outgrows_the_context_is_truncated(weights, tool_template, tmp_path):
    with serve(weights, template=tool_template, context=768) as url:
        done = rollout(url, HERE / "long_results.yaml", tmp_path / "run", groups=2)
    assert done.returncode == 0, done.stderr

    lines = trajectories(tmp_path / "run")
    assert all(line["scored"] for line in lines)
    outgrown = [line for line in lines if "7" * 500 in line["messages"][-1]["content"]]
    assert outgrown
    assert {(line["reward"], line["truncated"]) for line in outgrown} == {(0, True)}
