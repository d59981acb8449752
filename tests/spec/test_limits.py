"""Input past each limit is refused, in a process whose memory and CPU time are capped."""

import subprocess
import sys

import pytest

COUNT = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
PLAY = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread reserves memory
import envsched_gym as eg
eg.Registry  # imported before the caps, which are for the input
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
try:
    env = eg.Registry.load(sys.argv[1]).make()
    env.reset()
    print(env.step({"name": "tool"})[0], env.step("yes")[1])
except eg.SpecError as error:
    print(error)
"""


def env(rows="[]", step="one: SELECT 1", task=""):
    return f"""
name: a
state: {{t: {{fields: {{x: {{type: array, optional: true}}, y: {{type: string, optional: true}}}}, rows: {rows}}}}}
tools: {{tool: {{steps: [{{{step}}}]}}}}
tasks: {{t: {{prompt: Hi, answer: yes, {task}}}}}
"""


@pytest.mark.parametrize(
    ("text", "rows", "words"),
    [
        (env("{file: r.jsonl}"), '{"x": ' + "[" * 900 + "]" * 900 + "}", "r.jsonl:1: Nested more than 64"),
        (env("{file: r.jsonl}"), '{"x": "' + "[" * 900 + "]" * 900 + '"}', "is not of types"),
        (env("{file: r.jsonl}"), '{"y": "' + "a" * 5_000_000 + '"}', "too big"),
        (env(task=f"for_each: '{COUNT} SELECT i FROM n'"), "", "past the limit on size"),
        (env(task=f"for_each: '{COUNT} SELECT i, hex(zeroblob(99999)) FROM n'"), "", "past the limit on size"),
        (env(task=f"setup: '{COUNT} INSERT INTO t (y) SELECT i FROM n'"), "", "past the limit on work"),
        (env(step=f"run: '{COUNT} INSERT INTO t (y) SELECT hex(zeroblob(99999)) FROM n'"), "", 'on size."} 1.0'),
    ],
    ids=["nesting", "nesting in a text", "value", "tasks", "query", "setup", "growth"],
)
def test_input_past_a_limit_is_refused_within_the_caps(tmp_path, text, rows, words):
    (tmp_path / "env.yaml").write_text(text)
    (tmp_path / "r.jsonl").write_text(rows)
    done = subprocess.run([sys.executable, "-c", PLAY, tmp_path], capture_output=True, text=True)
    assert words in done.stdout, done.stderr[-500:]
