"""Verdicts that are more than a reward: a judge's, an outage, and a guess."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import envsched_gym as eg
from tests.envs.helpers import DISABLED, call, histories, play_out

ESSAY = """
name: essay
topology: report
tasks:
  greet: {verifier: llm_judge, rubric: Is it kind?, prompt: Say hello.}
"""
VAULT = """
name: vault
topology: lookup -> update
state:
  boxes:
    key: code
    fields: {code: string, owner: string, open: integer}
    rows: [[QX-4417, Ana, 0], [QX-9082, Ben, 0]]
tools:
  find:
    description: Find a box.
    params: {owner: string}
    steps: [{one: SELECT code FROM boxes WHERE owner = $owner}]
  open:
    description: Open a box.
    params: {code: string}
    steps: [{run: UPDATE boxes SET open = 1 WHERE code = $code}]
tasks:
  open:
    for_each: SELECT code, owner FROM boxes
    prompt: Open the box of $owner.
    solution: [{find: {owner: $owner}}, {open: {code: $code}}]
"""


@pytest.fixture
def judged(tmp_path):
    """Its judge answers only once four requests are waiting, with the reply as the score."""
    together = threading.Barrier(4, timeout=20)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            score = json.loads(request["messages"][-1]["content"])["final_reply"]
            together.wait()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": score}}]}).encode())

    (tmp_path / "env.yaml").write_text(ESSAY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield eg.Registry.load(tmp_path, judge=eg.Judge(f"http://127.0.0.1:{server.server_port}", "judge", retries=0))
        server.shutdown()


def test_slots_ask_the_judge_together_and_an_outage_is_unscored(judged):
    envs = eg.make_vec(judged, group_size=4, autoreset_mode=DISABLED)
    [group] = play_out(envs, lambda chat: ["1", "broken", "0", "0.5"][chat.slot])
    assert group.scored.tolist() == [True, False, True, True]
    assert group.advantages == pytest.approx([1.5**0.5, 0, -(1.5**0.5), 0])
    assert histories(envs.scheduler) == {"essay/greet": [[1.0, 0.0, 0.5]]}


def test_a_task_that_is_won_by_guessing_again_and_again_is_never_picked_again(tmp_path):
    (tmp_path / "env.yaml").write_text(VAULT)
    registry = eg.Registry.load(tmp_path)
    env, played = eg.Curriculum(registry.make(), eg.Scheduler(registry)), []
    with pytest.warns(UserWarning, match="QX-"):
        while not env.scheduler.metrics()["blocked"]:
            played.append(task := registry.task(env.reset()[1]["task"]))
            env.step(call("open", **task.solution[1]["arguments"]))
            assert "QX-" in env.step("Done.")[4]["guessed"]
    assert played.count(task) == 3
    assert task.id not in {pick.task for pick in env.scheduler.sample(10)}


@pytest.mark.filterwarnings("ignore:All the latest")
def test_a_run_without_any_valid_call_says_so_once(tmp_path):
    (tmp_path / "env.yaml").write_text(VAULT)
    envs = eg.make_vec(eg.Registry.load(tmp_path), 16, autoreset_mode="SameStep")
    envs.reset()
    with pytest.warns(eg.HealthWarning) as caught:
        for _ in range(8):
            envs.step(["I have no key."] * 16)
    assert sum("no valid call" in str(each.message) for each in caught) == 1
