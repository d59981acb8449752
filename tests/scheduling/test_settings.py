from types import SimpleNamespace

import pytest

import envsched_gym as eg
from tests.scheduling.helpers import Homemade, every_strategy, make_graph, play, quietly

pytestmark = quietly


def suite(**settings):
    """The least that a scheduler takes in a registry's place."""
    return SimpleNamespace(task_graph=make_graph, reward_ranges={"a": (-1, 1)}, scheduler_settings=settings)


@pytest.mark.parametrize(("tasks", "batch"), [(1, 1), (3, 1), (10, 2), (100, 25), (400, 64)])
def test_the_default_batch_is_at_most_a_quarter_of_the_pool(tasks, batch):
    assert len(eg.Scheduler(make_graph("a", tasks), "uniform").sample()) == batch


def test_a_suite_sets_defaults_and_the_caller_overrides_them():
    source = suite(strategy={"name": "basic", "coverage_ratio": 0.25}, batch_size=5)
    assert eg.Scheduler(source).strategy.coverage_ratio == 0.25
    assert eg.Scheduler(source).batch_size == 5
    assert eg.Scheduler(source, batch_size=3).batch_size == 3
    with pytest.raises(KeyError, match="Did you mean 'batch_size'"):
        eg.Scheduler(suite(batchsize=5))


@pytest.mark.parametrize(
    ("reward_range", "scaled"), [(None, [0.5, 0]), ((-2, 6), [0.25, 0.25]), ({"b": (-3, 1)}, [0.5, 0.75])]
)
def test_rewards_are_scaled_by_their_environments_range(reward_range, scaled):
    scheduler = eg.Scheduler(suite(), reward_range=reward_range)
    scheduler.record({"a/0": [0], "b/0": [0]})
    assert [scheduler.history(task)[0][0] for task in ("a/0", "b/0")] == scaled


@every_strategy
def test_a_weight_raises_an_environments_share_and_zero_leaves_it_out(strategy):
    scheduler = eg.Scheduler(make_graph(tasks=30), strategy, batch_size=12, weights={"a": 4, "b": 0})
    envs = [pick.env for pick in play(scheduler, 240, lambda pick: [0, 1])]
    assert "b" not in envs
    assert envs.count("a") > 1.2 * envs.count("c")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategy": "unifrom"}, "Did you mean 'uniform'"),
        ({"strategy": {"name": "basic", "envcap": 2}}, "Did you mean 'env_cap'"),
        ({"strategy": Homemade}, "an instance"),
        ({"batch_size": 0}, "at least 1"),
        ({"batch_size": 2.5}, "whole number"),
        ({"seed": -1}, "at least 0"),
        ({"weights": {"A": 1}}, "Did you mean 'a'"),
        ({"weights": {"a": -1}}, "at least 0"),
        ({"weights": {"a": float("nan")}}, "finite"),
        ({"weights": [1, 2]}, "map environments"),
        ({"weights": dict.fromkeys("abcd", 0)}, "nothing to pick"),
        ({"reward_range": (1, 1)}, "the lower first"),
        ({"reward_range": (0, float("inf"))}, "finite"),
        ({"reward_range": 5}, "two finite numbers"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(eg.EnvSchedError, match=message):
        eg.Scheduler(make_graph(), **settings)


def test_a_pool_must_be_a_registry_or_a_graph():
    with pytest.raises(eg.UsageError, match=r"Registry\.load"):
        eg.Scheduler(["a/0", "a/1"])
