import asyncio
import logging
import socket
import traceback

import pytest

import envsched_gym as eg
from envsched_gym.integrations.rollout import ServedModel, ServerError, rollout
from tests.helpers import run_command
from tests.integrations.rollout.helpers import LAMPS, Answer, completion, lines_in, refusal, run, solve

KEY = "sk-not-a-real-key-4817"
PASSING_FAULTS = {
    "429": refusal(429),
    "500": refusal(500),
    "html": Answer(b"<html>Bad gateway</html>"),
    "not utf-8": Answer(b'"\xff"'),
    "cut off": Answer(b'{"choices": [{"mess'),
    "no choices": Answer({"choices": []}),
    "no message": Answer({"choices": [{"message": None}]}),
    "empty message": Answer({"choices": [{"message": {}}]}),
    "a list": Answer([1]),
    "aborted": completion("Half a", "abort"),
}


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_fault_that_passes_is_retried(lamps, server, out, fault):
    server.policy = lambda body, number: solve(body, number) if number % 2 else PASSING_FAULTS[fault]
    summary = run(lamps, server, out, retries=1)
    assert (summary.mean_reward, summary.unscored, len(server.bodies)) == (1, 0, 4)


@pytest.mark.parametrize("fault", ["429", "html", "400", "time-out", "dropped"])
def test_a_failed_request_is_unscored_and_the_rest_of_its_group_counts(lamps, server, out, fault):
    def policy(body, number):
        if number:
            return solve(body, number)
        return server.hang() if fault == "time-out" else (PASSING_FAULTS | {"400": refusal(400)}).get(fault)

    server.policy = policy
    run(lamps, server, out, group_size=3, retries=0, timeout=3 if fault == "time-out" else 60)
    failed, *others = lines_in(out)
    assert (failed["reward"], failed["scored"], failed["advantage"]) == (None, False, 0)
    assert failed["verdict"].startswith("Unscored")
    assert [(line["reward"], line["advantage"]) for line in others] == [(1, 0), (1, 0)]
    assert eg.Scheduler.load(out / "scheduler.zip", lamps).history(failed["task"]) == [[1, 1]]


def test_a_task_that_the_server_always_refuses_does_not_stop_the_run(lamps, server, out):
    server.policy = lambda body, n: refusal(400) if body["messages"][1]["content"][-1] in "12" else solve(body, n)
    summary = run(lamps, server, out, groups=12, group_size=2)
    assert summary.groups == 12
    assert summary.unscored == sum(line["task"][-1] in "12" for line in lines_in(out)) > 0


def test_a_server_that_cannot_be_reached_stops_the_run(lamps, out):
    with socket.socket() as deaf:  # ours, and bound, but not listening
        deaf.bind(("127.0.0.1", 0))
        model = ServedModel(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", "tiny", retries=0)
        with pytest.raises(ServerError, match="cannot be reached"):
            asyncio.run(rollout(lamps, model, out))
    assert not (out / "trajectories.jsonl").exists()


@pytest.mark.parametrize(("status", "message"), [(401, "needs an API key"), (403, "API key"), (404, "serves 'tiny'")])
def test_a_refusal_that_every_request_would_meet_stops_the_run_at_once(lamps, server, out, status, message):
    server.policy = lambda body, number: refusal(status)
    with pytest.raises(ServerError, match=message):
        run(lamps, server, out, groups=100)
    assert len(server.bodies) == 1


@pytest.mark.parametrize("groups", [1, 1000])
def test_a_server_that_fails_everything_stops_the_run_with_its_own_words(lamps, server, out, groups):
    server.policy = lambda body, number: refusal(400, "Start me with a tool parser.")
    with pytest.raises(ServerError, match="Start me with a tool parser"):
        run(lamps, server, out, groups=groups)
    assert len(server.bodies) < 10
    assert not (out / "trajectories.jsonl").exists()


def test_an_outage_in_the_middle_uses_up_no_groups(lamps, server, out):
    server.policy = lambda body, number: solve(body, number) if number < 9 else refusal(503)
    with pytest.raises(ServerError, match="503"):
        run(lamps, server, out, groups=10, group_size=2, retries=0)
    server.policy = solve
    summary = run(lamps, server, out, groups=10, group_size=2)
    assert (summary.resumed_groups, summary.scored, summary.unscored) == (2, 20, 0)


def test_a_key_that_the_server_quotes_reaches_no_file_and_no_log(lamps, server, out, caplog):
    caplog.set_level(logging.DEBUG)
    answers = [refusal(400, f"Bad request from {KEY}"), completion("No."), refusal(401, f"Wrong key {KEY[:12]}***")]
    server.policy = lambda body, number: answers[number]
    with pytest.raises(ServerError, match="refuses the API key") as caught:
        run(lamps, server, out, groups=3, api_key=KEY)
    assert all(f"Bearer {KEY}" in headers for headers in server.headers)
    assert "Bad request from [key]" in lines_in(out)[0]["error"]
    assert caught.value.__context__ is None
    texts = [caplog.text, *traceback.format_exception(caught.value), repr(ServedModel(server.url, "tiny", KEY))]
    assert KEY[:12] not in "".join([*texts, *(path.read_text("latin-1") for path in out.iterdir())])


def test_the_users_openai_account_is_sent_only_when_asked_for(lamps_file, server, out, capsys, monkeypatch):
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private")
    words = ["rollout", lamps_file, "--base-url", server.url, "--model", "tiny", "--out", out, "--group-size", 1]
    assert run_command(capsys, monkeypatch, *words, "--groups", 1)[0] == 0
    assert "private" not in "".join(server.headers)
    assert run_command(capsys, monkeypatch, *words, "--groups", 2, "--api-key-env", "OPENAI_API_KEY")[0] == 0
    assert "Bearer private" in server.headers[-1]
    status, message = run_command(capsys, monkeypatch, *words, "--api-key-env", KEY)
    assert (status, KEY in message) == (1, False)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (f"http://me:{KEY}@localhost/v1", None),
        (f"http://localhost/v1?key={KEY}", None),
        ("http://localhost", KEY + "\n"),
    ],
)
def test_a_key_in_the_wrong_place_is_refused_without_being_quoted(url, key):
    with pytest.raises(eg.UsageError) as caught:
        ServedModel(url, "tiny", key)
    assert KEY not in str(caught.value)


def test_prompts_that_are_too_long_do_not_stop_a_run_on_a_healthy_server(lamps, server, out):
    too_long = refusal(400, "This model's maximum context length is 8 tokens.")
    server.policy = lambda body, number: solve(body, number) if number < 2 else too_long
    summary = run(lamps, server, out, groups=12)
    assert (summary.scored, summary.unscored) == (1, 11)


def test_a_conversation_goes_on_after_a_reply(tmp_path, server, out):
    (tmp_path / "env.yaml").write_text(LAMPS + "    then: [{prompt: Now lamp 1, solution: [light: {lamp: 1}]}]\n")
    assert run(eg.Registry.load(tmp_path / "env.yaml"), server, out).mean_reward == 1
    assert [each["role"] for each in lines_in(out)[0]["messages"]].count("user") == 2
