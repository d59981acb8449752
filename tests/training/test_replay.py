import json
from pathlib import Path

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.training.replay import load_recording, replay
from tests.helpers import run_command

DATA = Path(__file__).parents[3] / "shared" / "data" / "replay"
ENVSCHED = {"envsched": "envsched"}


def write(folder, attempts, outcomes=None, name="outcomes.jsonl"):
    """Task n has `attempts[n]`, and a prompt that tells even from odd."""
    tasks = [
        {"env": "e", "task": n, "prompt": ["sort the list", "prove the lemma"][n % 2]} for n in range(len(attempts))
    ]
    rows = [{"env": "e", "task": n, "rewards": rewards} for n, rewards in enumerate(attempts)]
    (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    (folder / name).write_text("\n".join(map(json.dumps, rows)) if outcomes is None else outcomes)
    return folder


def test_a_strategy_gains_where_tasks_really_differ(tmp_path):
    result = replay(load_recording(write(tmp_path, [[1] * 16, [0, 1] * 8] * 60)), ENVSCHED, seeds=2)
    uniform, envsched = result.strategies.values()
    assert (result.tasks, result.batch_size, uniform.ratio, uniform.distinct_tasks) == (120, 3, 1, 120)
    assert envsched.ratio > 1.4


def test_luck_in_the_attempts_that_were_shown_earns_nothing(tmp_path):
    coins = np.random.default_rng(0).integers(2, size=(400, 4)).tolist()
    score = replay(load_recording(write(tmp_path, coins)), {"basic": "basic"}, seeds=4).strategies["basic"]
    assert score.ratio == pytest.approx(1, abs=0.12)


def test_tasks_with_too_few_attempts_are_left_out_and_counted(tmp_path):
    result = replay(load_recording(write(tmp_path, [[0, 1, 0, 1, 0, 1], [1, None, 0], []] * 3)), ENVSCHED, seeds=1)
    assert (result.tasks, result.left_out, result.strategies["uniform"].distinct_tasks) == (3, 6, 3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("outcomes.jsonl", '{"env": "e", "task": "0", "rewards": [0, 5]}\n{"env": "e", "task": 0, "reward": 10}'),
        ("outcomes.csv", "env,task,reward\ne,0,0\ne,0,5\ne,0,10.0"),
        ("outcomes.csv", 'Env,Task,Rewards,model\ne,0,"[0, 5]",a\ne,0,10,b'),
    ],
)
def test_a_tasks_rows_are_pooled_and_scaled(tmp_path, name, text):
    assert load_recording(write(tmp_path, [[]], text, name), reward_range=(0, 10)).attempts == [[0, 0.5, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"env": "e", "task": "00", "rewards": [1]}, "no task 'e/00'. Did you mean 'e/0'"),
        ({"env": "e", "rewards": [1]}, "no 'task'"),
        ({"env": "e", "task": 0, "score": 1}, "either 'rewards' or 'reward'"),
        ({"env": "e", "task": 0, "rewards": [7]}, "outside the reward_range.*--reward-range"),
        ({"env": "e", "task": 0, "rewards": ["yes"]}, "must be a number"),
    ],
)
def test_a_bad_outcome_names_its_line(tmp_path, row, message):
    with pytest.raises(eg.SpecError, match=f"outcomes.jsonl:2: .*{message}"):
        load_recording(write(tmp_path, [[]], "\n" + json.dumps(row)))


@pytest.mark.parametrize(("attempts", "message"), [([[1, 0]], "No task has 3"), ([[1, 1, 1]], "nothing to compare")])
def test_outcomes_that_allow_no_comparison_are_refused(tmp_path, attempts, message):
    with pytest.raises(eg.UsageError, match=message):
        replay(load_recording(write(tmp_path, attempts)), ENVSCHED, seeds=1)


def test_the_command_compares_every_strategy(tmp_path, capsys, monkeypatch):
    assert "one file of outcomes" in run_command(capsys, monkeypatch, "replay", tmp_path)[1]
    write(tmp_path, [[1] * 6, [0, 1] * 3] * 4)
    status, output = run_command(capsys, monkeypatch, "replay", tmp_path, "--seeds", 2, "--json")
    assert (status, list(json.loads(output)["strategies"])) == (0, ["uniform", "basic", "envsched", "envsched+"])
    status, output = run_command(capsys, monkeypatch, "replay", tmp_path, "--seeds", 1, "--strategy", "basic")
    assert status == 0 and "basic" in output and "envsched" not in output


@pytest.mark.skipif(not DATA.is_dir(), reason="the recorded outcomes are not beside this checkout")
def test_envsched_picks_more_varied_tasks_on_workbench():
    result = replay(load_recording(DATA / "workbench"), ENVSCHED, seeds=2)
    assert result.tasks == 690 and result.strategies["envsched"].ratio > 1.25
