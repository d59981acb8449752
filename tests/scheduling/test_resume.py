import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.scheduling import STRATEGIES, HealthWarning
from tests.scheduling.helpers import (
    every_built_in,
    every_strategy,
    histories,
    make_graph,
    own,
    play,
    quietly,
    rewards_of,
)

pytestmark = quietly

CONTINUE = """
import json, pathlib, sys
import envsched_gym as eg
from tests.scheduling.helpers import make_graph, play
paths = pathlib.Path(sys.argv[1]).iterdir()
print(json.dumps({path.name: repr(play(eg.Scheduler.load(path, make_graph()), 50)) for path in paths}))
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scheduler.zip"


def test_fifty_picks_then_fifty_in_a_new_process_equal_a_hundred(tmp_path):
    expected = {}
    for strategy in STRATEGIES:
        scheduler = eg.Scheduler(make_graph(), strategy, batch_size=8, seed=3)
        play(scheduler, 50)
        scheduler.save(tmp_path / strategy)
        expected[strategy] = repr(play(eg.Scheduler(make_graph(), strategy, batch_size=8, seed=3), 100)[50:])
    output = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", CONTINUE, tmp_path],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert json.loads(output) == expected


@every_strategy
@pytest.mark.parametrize("before", [0, 3, 333])
def test_a_state_dict_resumes_exactly_through_json(strategy, before):
    original = eg.Scheduler(make_graph(), strategy, seed=1)
    play(original, before)
    resumed = eg.Scheduler(make_graph(), strategy, seed=2)
    play(resumed, 5)
    resumed.load_state_dict(json.loads(json.dumps(original.state_dict())))
    assert resumed.metrics() == original.metrics()
    assert play(resumed, 80) == play(original, 80)
    assert np.array_equal(resumed.predict().variance, original.predict().variance)
    assert resumed.health() == original.health()


def interrupted(strategy, path):
    scheduler = eg.Scheduler(make_graph(), strategy, batch_size=8)
    picks = scheduler.sample(8)
    for pick in picks[:5]:
        scheduler.report(pick, rewards_of(pick))
    scheduler.save(path)
    return picks


@every_strategy
def test_unfinished_picks_are_issued_again_once(strategy, path):
    picks = interrupted(strategy, path)
    resumed = eg.Scheduler.load(path, make_graph(), **own(strategy))
    later = play(resumed, 20)
    assert later[:3] == picks[5:]
    assert [pick.id for pick in later[3:]] == list(range(8, 25))
    assert not resumed.report(picks[0].id, [1])
    assert (resumed.metrics()["groups"], resumed.metrics()["picks"]) == (25, 25)


@every_strategy
def test_unfinished_picks_stay_open_if_their_jobs_survived(strategy, path):
    picks = interrupted(strategy, path)
    resumed = eg.Scheduler.load(path, make_graph(), pending="keep", **own(strategy))
    assert resumed.sample(1)[0].id == 8
    assert all(resumed.report(pick.id, [1, 0]) for pick in picks[5:])
    assert resumed.step == 1


def test_a_pick_that_was_reported_or_blocked_meanwhile_is_not_issued_again(path):
    picks = interrupted("uniform", path)
    resumed = eg.Scheduler.load(path, make_graph())
    resumed.report(picks[5], [1])
    resumed.block(picks[6].task)
    assert [pick.id for pick in resumed.sample(2)] == [7, 8]


@every_strategy
def test_a_cancelled_pick_is_neither_pending_nor_scored_after_a_resume(strategy, path):
    scheduler = eg.Scheduler(make_graph(), strategy)
    (pick,) = scheduler.sample(1)
    scheduler.cancel(pick)
    scheduler.save(path)
    resumed = eg.Scheduler.load(path, make_graph(), **own(strategy))
    assert not resumed.pending
    assert not resumed.report(pick, [1])
    assert resumed.history(pick.task) == []


@every_strategy
def test_history_follows_ids_when_the_pool_changes_and_none_is_destroyed(strategy, path):
    original = eg.Scheduler(make_graph("ab"), strategy)
    play(original, 103)
    original.sample(4)
    original.block("a/0")
    original.save(path)

    with pytest.warns(HealthWarning, match=r"joined \(c\).*left \(a\)"):
        changed = eg.Scheduler.load(path, make_graph("bc", reverse=True), **own(strategy))
    assert [f.envs for f in changed.health().findings if f.kind == "pool_changed"] == [["c", "a"]]
    assert all(changed.history(f"b/{n}") == original.history(f"b/{n}") for n in range(10))
    assert all(changed.explain(f"b/{n}").groups == original.explain(f"b/{n}").groups for n in range(10))
    assert {pick.env for pick in play(changed, 60)} == {"b", "c"}
    changed.save(path)

    back = eg.Scheduler.load(path, make_graph("ab"), **own(strategy))
    assert all(back.history(f"a/{n}") == original.history(f"a/{n}") for n in range(10))
    assert "a/0" not in {pick.task for pick in play(back, 60)}


@every_built_in
def test_predictions_survive_a_reordering(strategy, path):
    original = eg.Scheduler(make_graph(), strategy)
    play(original, 150)
    original.save(path)
    reordered = eg.Scheduler.load(path, make_graph(reverse=True))
    assert reordered.predict().mean[::-1] == pytest.approx(original.predict().mean, abs=1e-4)


@every_built_in
def test_another_strategy_starts_warm_from_a_checkpoint(strategy, path):
    explorer = eg.Scheduler(make_graph("ab"), "uniform")
    play(explorer, 100, lambda pick: [0, 1, 1, 0] if pick.env == "a" else [0, 0, 0, 0])
    explorer.save(path)
    trainer = eg.Scheduler.load(path, make_graph("ab"), strategy=strategy, batch_size=4)
    variance = trainer.predict().variance
    assert variance[:10].min() > variance[10:].max()
    assert histories(trainer) == histories(explorer)
    assert len(play(trainer, 20)) == 20


def test_an_env_can_be_reset_after_its_scheduler_went_back_to_an_earlier_state():
    registry = eg.Registry.load("library")
    scheduler = eg.Scheduler(registry)
    start, envs = scheduler.state_dict(), eg.make_vec(registry, num_envs=4, scheduler=scheduler)
    first = envs.reset()[0]
    scheduler.load_state_dict(start)
    assert list(envs.reset()[0]) == list(first)
    assert len(scheduler.pending) == 4


def test_settings_are_saved(path):
    strategy = eg.EnvSched(half_life=3)
    eg.Scheduler(make_graph("ab"), strategy, 3, weights={"a": 2, "b": 0}, reward_range=(0, 10)).save(path)
    resumed = eg.Scheduler.load(path, make_graph("bc"))
    assert (resumed.strategy.half_life, resumed.batch_size, resumed.reward_range("c/0")) == (3, 3, (0, 10))
    assert {pick.env for pick in resumed.sample(30)} == {"c"}
