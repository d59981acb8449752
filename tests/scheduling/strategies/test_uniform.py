from collections import Counter

import pytest

import envsched_gym as eg
from tests.scheduling.helpers import make_graph


def test_each_epoch_is_a_new_shuffle_of_the_whole_pool():
    scheduler = eg.Scheduler(make_graph(), "uniform", batch_size=7)
    epochs = [tuple(pick.task for pick in scheduler.sample(40)) for _ in range(6)]
    assert all(sorted(epoch) == sorted(scheduler.ids) for epoch in epochs)
    assert len(set(epochs)) == 6


def test_no_batch_repeats_a_task_across_the_end_of_an_epoch():
    scheduler = eg.Scheduler(make_graph("a", 10), "uniform", batch_size=7)
    assert all(len({pick.task for pick in scheduler.sample()}) == 7 for _ in range(30))


def test_a_dropped_plan_costs_no_task_its_turn():
    scheduler = eg.Scheduler(make_graph(), "uniform")
    first = scheduler.sample(3)
    scheduler.block(first[0].task)
    assert sorted(pick.task for pick in first + scheduler.sample(37)) == sorted(scheduler.ids)


def test_shares_follow_the_weights():
    scheduler = eg.Scheduler(make_graph("abc"), "uniform", weights={"a": 4, "c": 0.5})
    counts = Counter(pick.env for pick in scheduler.sample(5500))
    assert dict(counts) == pytest.approx({"a": 4000, "b": 1000, "c": 500}, rel=0.1)


def test_the_seed_sets_the_order():
    orders = [eg.Scheduler(make_graph(), "uniform", seed=seed).sample(40) for seed in (1, 1, 2)]
    assert orders[0] == orders[1] != orders[2]
