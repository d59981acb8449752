import asyncio
import json
import runpy
import sys
import threading
from contextlib import aclosing
from pathlib import Path

import pytest

import envsched_gym as eg
from envsched_gym.integrations.rollout import ServedModel, play_groups
from envsched_gym.scheduling import Playlist
from tests.helpers import run_command
from tests.integrations.rollout.helpers import LAMPS, calling, completion, lines_in, run, solve, sometimes_solve


def test_a_group_is_written_with_rewards_and_advantages(lamps, server, out):
    server.policy = lambda body, number: solve(body, number) if number else completion("No.")
    summary = run(lamps, server, out, group_size=2)
    lost, won = lines_in(out)
    assert (lost["group"], lost["task"]) == (won["group"], won["task"])
    assert [(line["reward"], round(line["advantage"], 5)) for line in (lost, won)] == [(0, -1), (1, 1)]
    assert [message["role"] for message in won["messages"]] == ["system", "user", "assistant", "tool", "assistant"]
    assert won["messages"][:-1] == server.bodies[-1]["messages"]
    assert won["messages"][3]["tool_call_id"] == "c1"
    assert won["tools"] == server.bodies[-1]["tools"] == lamps.environments["lamps"].tools
    assert lost["verdict"].startswith("missing")
    assert (summary.mean_reward, summary.mixed_groups, summary.completion_tokens) == (0.5, 1, 6)


def test_the_checkpoint_warm_starts_training(lamps, server, out):
    run(lamps, server, out, groups=3, group_size=2, concurrency=4)
    scheduler = eg.Scheduler.load(out / "scheduler.zip", lamps)
    assert [scheduler.history(line["task"])[0] for line in lines_in(out)] == [[1, 1]] * 6
    assert not scheduler.pending
    envs = eg.make_vec(lamps, num_envs=2, group_size=2, scheduler=scheduler)
    assert envs.reset()[1]["group"].tolist() == [3, 3]


def test_concurrency_is_reached_and_never_passed(lamps, server, out):
    together, live, most = threading.Barrier(3), set(), []

    def policy(body, number):
        live.add(number)
        together.wait(20)
        most.append(len(live))
        together.wait(20)
        live.remove(number)
        return solve(body, number)

    server.policy = policy
    assert run(lamps, server, out, groups=3, group_size=4, concurrency=3).scored == 12
    assert set(most) == {3}


def test_auto_gives_more_rollouts_to_a_group_that_only_failed(lamps, server, out):
    server.policy = lambda body, number: completion("No.") if number else solve(body, number)
    assert run(lamps, server, out, groups=2, group_size="auto").groups == 2
    sizes = {line["group"]: line["group_size"] for line in lines_in(out)}
    assert sizes[0] < sizes[1]


def test_a_reply_that_hits_the_token_limit_fails_even_after_the_right_calls(lamps, server, out):
    server.policy = lambda body, number: completion("Do", "length") if number else solve(body, number)
    run(lamps, server, out)
    [line] = lines_in(out)
    assert (line["reward"], line["scored"], line["truncated"]) == (0, True, True)
    assert line["messages"][-1]["content"] == "Do"


def test_a_models_malformed_calls_are_answered_until_max_steps(lamps, server, out):
    server.policy = lambda body, number: calling("{lamp", reasoning_content="Hm.")
    run(lamps, server, out)
    [line] = lines_in(out)
    assert (line["reward"], line["truncated"], len(server.bodies)) == (0, True, 4)
    assert "not valid JSON" in line["messages"][3]["content"]
    assert line["messages"][2]["reasoning_content"] == "Hm."
    assert line["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] == "{lamp"


def test_calls_that_the_server_leaves_as_text_are_run(lamps, server, out):
    def policy(body, number):
        call = {"name": "light", "arguments": {"lamp": body["messages"][1]["content"][-1]}}
        return completion("Done." if number else f"<tool_call>{json.dumps(call)}</tool_call>")

    server.policy = policy
    assert run(lamps, server, out).mean_reward == 1


def test_other_episodes_go_on_while_the_judge_thinks(server, out, tmp_path):
    (tmp_path / "env.yaml").write_text(LAMPS + "verifier: llm_judge\nrubric: Is it polite?\n")
    registry = eg.Registry.load(tmp_path / "env.yaml", judge=eg.Judge(server.url, "judge", retries=0))
    together = threading.Barrier(3)

    def policy(body, number):
        if body["model"] == "judge":
            return completion("no score" if together.wait(20) == 0 else '{"score": 0.5}')
        return solve(body, number)

    server.policy = policy
    summary = run(registry, server, out, group_size=3, concurrency=3)
    assert (summary.scored, summary.mean_reward, summary.unscored) == (2, 0.5, 1)


def test_what_cannot_be_played_is_refused_before_any_request(server, out, tmp_path, monkeypatch):
    monkeypatch.delenv("ENVSCHED_JUDGE_URL", raising=False)
    (tmp_path / "tasks.jsonl").write_text('{"env": "sums", "task": "a", "prompt": "Add."}\n')
    (tmp_path / "env.yaml").write_text(LAMPS + "verifier: llm_judge\nrubric: Is it polite?\n")
    for name, message in ("tasks.jsonl", "'sums' declares no tools"), ("env.yaml", "no judge is configured"):
        with pytest.raises(eg.UsageError, match=message):
            run(eg.Registry.load(tmp_path / name), server, out)
    assert not server.bodies


def test_closing_the_stream_early_leaves_nothing_pending(lamps, server):
    async def first():
        model = ServedModel(server.url, "tiny", concurrency=5)
        async with aclosing(play_groups(lamps, model, scheduler, groups=50, group_size=2)) as stream:
            return await anext(stream)

    scheduler = eg.Scheduler(lamps)
    group = asyncio.run(first())
    assert [rewards for task in lamps.tasks for rewards in scheduler.history(task.id)] == [group.rewards.tolist()]
    assert not scheduler.pending


def test_a_playlist_plays_each_task_once(lamps, server):
    async def evaluate():
        stream = play_groups(lamps, ServedModel(server.url, "tiny"), Playlist(ids), groups=99, group_size=1)
        return {group.task: group.episodes[0].reward async for group in stream}

    ids = [task.id for task in lamps.tasks]
    assert asyncio.run(evaluate()) == dict.fromkeys(ids, 1)


@pytest.fixture
def command(lamps_file, server, out, capsys, monkeypatch):
    words = ["rollout", lamps_file, "--base-url", server.url, "--model", "tiny", "--out", out, "--group-size", 2]
    return lambda *more: run_command(capsys, monkeypatch, *words, *more)


def test_the_command_passes_its_settings_on_and_sums_up(command, server):
    server.policy = sometimes_solve
    status, output = command("--groups", 2, "--temperature", 0, "--extra-body", '{"top_k": 20}', "--json")
    assert (status, json.loads(output)["rollouts"]) == (0, 4)
    assert {(body["model"], body["temperature"], body["top_k"]) for body in server.bodies} == {("tiny", 0, 20)}
    status, output = command("--groups", 3)
    assert (status, "3 groups (2 from before)" in output) == (0, True)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--group-size", "many", "group_size must be"),
        ("--extra-body", "[1]", "JSON object"),
        ("--extra-body", '{"stream": true}', "'stream' is set by the rollout"),
        ("--base-url", "localhost", "must look like"),
        ("--timeout", "0", "timeout must be"),
        ("--strategy", "unifrom", "Did you mean 'uniform'"),
    ],
)
def test_a_bad_option_is_explained(command, server, option, value, message):
    status, output = command(option, value)
    assert (status, server.bodies) == (1, [])
    assert message in output


def test_the_example_collects_the_winners_of_mixed_groups(lamps_file, server, tmp_path, monkeypatch):
    server.policy = sometimes_solve
    monkeypatch.setattr(sys, "argv", ["", server.url, "tiny", str(tmp_path / "chats"), str(lamps_file), "--groups=2"])
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "served_model.py"), run_name="__main__")
    chats = [json.loads(line) for line in (tmp_path / "chats").read_text().splitlines()]
    assert 0 < len(chats) < 16
    assert all('"lit":1' in chat["messages"][3]["content"] for chat in chats)
