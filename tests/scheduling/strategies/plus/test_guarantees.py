"""What envsched+ promises whatever the rewards are."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import envsched_gym as eg
from tests.scheduling.strategies.plus.worlds import MIXED, env_shares, make_graph, quietly, train

pytestmark = quietly
RATIO = eg.EnvSchedPlus().coverage_ratio


def only_a_fails(pick):
    return [0] * 8 if pick.env == "a" else MIXED


def test_it_is_the_default():
    assert isinstance(eg.Scheduler(make_graph(a=4)).strategy, eg.EnvSchedPlus)


@pytest.mark.parametrize("slots", [1, 4, 4096])
def test_the_guaranteed_share_is_the_same_for_any_number_of_slots(slots):
    picks = train(eg.Scheduler(make_graph(a=5, b=5)), only_a_fails, picks=max(slots, 200), slots=slots)
    covered = [pick for pick in picks if pick.reason.startswith("coverage: ")]
    assert sum(pick.env == "a" for pick in covered) / len(picks) == pytest.approx(RATIO / 2, abs=0.01)


@settings(derandomize=True, max_examples=8, deadline=None)
@given(
    sizes=st.lists(st.integers(4, 40), min_size=2, max_size=5),
    weight=st.sampled_from([0.25, 1, 3]),
    batch_size=st.integers(4, 12),
    ratio=st.sampled_from([0.1, 0.25, 0.5]),
)
def test_a_hopeless_environment_keeps_its_part_of_the_uniform_share(sizes, weight, batch_size, ratio):
    graph = make_graph(**dict(zip("abcde", sizes, strict=False)))
    scheduler = eg.Scheduler(graph, eg.EnvSchedPlus(coverage_ratio=ratio), batch_size, weights={"a": weight})
    picks = train(scheduler, only_a_fails, picks=400)
    uniform_share = weight * sizes[0] / (weight * sizes[0] + sum(sizes[1:]))
    assert sum(pick.env == "a" for pick in picks) >= 400 * ratio * uniform_share - 3


def test_coverage_reaches_every_task_of_a_hopeless_environment():
    picks = train(eg.Scheduler(make_graph(a=20, b=60)), only_a_fails, picks=round(100 / RATIO))
    assert len({pick.task for pick in picks if pick.env == "a"}) == 20


def test_dropped_plans_cost_no_coverage():
    scheduler, picks = eg.Scheduler(make_graph(a=40, b=40), batch_size=16), []
    for _ in range(60):
        picks += scheduler.sample(3)
        scheduler.record({"b/0": MIXED})
    covered = Counter(pick.env for pick in picks if pick.reason.startswith("coverage: "))
    assert min(covered["a"], covered["b"]) >= 180 * RATIO / 2 * 0.6


def test_weights_move_the_shares_and_zero_leaves_an_environment_out():
    scheduler = eg.Scheduler(make_graph(a=300, b=300, c=300), batch_size=16, weights={"a": 3, "c": 0})
    shares = env_shares(train(scheduler, lambda pick: MIXED, picks=320))
    assert shares["a"] > 2 * shares["b"] > 0 == shares["c"]


def test_a_plan_holds_no_task_twice_and_spreads_over_tasks_that_are_not_pending():
    picks = eg.Scheduler(make_graph(a=100, b=100), batch_size=25).sample(150)
    assert all(len({pick.task for pick in picks[start : start + 25]}) == 25 for start in range(0, 150, 25))
    assert len({pick.task for pick in picks}) >= 145


@pytest.mark.parametrize("ratio", [0, 1])
@pytest.mark.parametrize("sizes", [{"a": 1}, {"a": 1, "b": 1, "c": 30}])
def test_odd_pools_and_extreme_ratios_fill_every_batch(sizes, ratio):
    strategy = eg.EnvSchedPlus(coverage_ratio=ratio, within_neighbors=0, cross_neighbors=50)
    scheduler = eg.Scheduler(make_graph(**sizes), strategy, batch_size=32)
    assert len(train(scheduler, only_a_fails, picks=128)) == 128


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.lists(st.floats(0, 1), min_size=1, max_size=9), min_size=1, max_size=30))
def test_any_rewards_give_predictions_in_range(groups):
    scheduler = eg.Scheduler(make_graph(a=3, b=2), batch_size=4)
    for pick, rewards in zip(scheduler.sample(len(groups)), groups, strict=True):
        scheduler.report(pick, rewards)
    prediction = scheduler.predict()
    assert np.all((prediction.mean >= 0) & (prediction.mean <= 1))
    assert np.all((prediction.variance >= 0) & (prediction.variance <= 0.25))


def test_a_setting_out_of_range_is_refused():
    with pytest.raises(eg.UsageError, match="coverage_ratio must be a finite number from 0 to 1, not 25"):
        eg.EnvSchedPlus(coverage_ratio=25)
