"""Where envsched+ spends its picks, and what it says about them."""

from itertools import pairwise

import numpy as np
import pytest

import envsched_gym as eg
from tests.scheduling.strategies.plus.worlds import (
    FAILED,
    MIXED,
    PASSED,
    env_shares,
    make_graph,
    number_of,
    quietly,
    train,
)

pytestmark = quietly


def coins(pick, success, size=8):
    return (np.random.default_rng(pick.seed).random(size) < success).astype(float)


def test_it_prefers_mixed_tasks_to_those_that_always_pass_or_fail():
    scheduler = eg.Scheduler(make_graph(mixed=200, passed=200, failed=200), batch_size=16)
    picks = train(scheduler, lambda pick: {"mixed": MIXED, "passed": PASSED, "failed": FAILED}[pick.env], 640)
    assert env_shares(picks[320:])["mixed"] > 0.7


def test_of_two_mixed_tasks_it_prefers_the_one_with_more_to_learn():
    scheduler = eg.Scheduler(make_graph(hard=200, easy=200), batch_size=16)
    picks = train(scheduler, lambda pick: MIXED if pick.env == "hard" else [1 - each for each in MIXED], 400)
    assert env_shares(picks)["hard"] > 0.6


def test_partial_credit_is_judged_by_its_variance_and_not_by_its_mean():
    scheduler = eg.Scheduler(make_graph(flat=150, close=150, wide=150), batch_size=16)
    rewards = {"flat": [0.5] * 4, "close": [0.48, 0.52] * 2, "wide": [0.2, 0.8] * 2}
    picks = train(scheduler, lambda pick: rewards[pick.env], 480)
    prediction = scheduler.predict()
    assert env_shares(picks[240:])["wide"] > 0.6
    assert prediction.mean.reshape(3, -1).mean(axis=1) == pytest.approx([0.5] * 3, abs=0.03)
    assert prediction.variance.reshape(3, -1).mean(axis=1) == pytest.approx([0, 0, 0.09], abs=0.015)


def test_groups_of_one_still_find_the_tasks_whose_outcome_varies():
    scheduler = eg.Scheduler(make_graph(mixed=100, passed=100, failed=100), batch_size=32)
    picks = train(scheduler, lambda pick: coins(pick, {"mixed": 0.3, "passed": 1, "failed": 0}[pick.env], 1), 960)
    assert env_shares(picks[480:])["mixed"] > 0.5


@pytest.mark.parametrize("source", ["within", "cross", "template"])
def test_whichever_relation_carries_the_signal_is_learnt_and_predicts_unseen_tasks(source):
    graph = make_graph(**{source: lambda numbers: numbers % 8}, a=240, b=240)
    scheduler = eg.Scheduler(graph, batch_size=16)
    picks = train(scheduler, lambda pick: MIXED if number_of(pick) % 8 < 4 else PASSED, 240)
    unseen = ~np.isin(graph.ids, [pick.task for pick in picks])
    is_mixed, variance = np.arange(480) % 8 < 4, scheduler.predict().variance
    assert variance[unseen & is_mixed].mean() > 2 * variance[unseen & ~is_mixed].mean()


def test_a_task_rests_after_a_visit():
    scheduler = eg.Scheduler(make_graph(a=200), batch_size=5)
    picks = train(scheduler, lambda pick: MIXED if number_of(pick) < 40 else PASSED, 400)
    steps = [{pick.task for pick in picks[start : start + 5]} for start in range(0, 400, 5)]
    assert sum(len(first & second) for first, second in pairwise(steps)) <= 2


def test_a_coin_toss_verifier_is_demoted_and_named_while_improving_tasks_are_not():
    scheduler = eg.Scheduler(make_graph(noisy=10, sound=30), batch_size=8)

    def world(pick):
        passes = min(len(scheduler.history(pick.task)) // 2, 8)
        return coins(pick, 0.5) if pick.env == "noisy" else [1] * passes + [0] * (8 - passes)

    train(scheduler, world, 1000)
    named = [task for finding in scheduler.health().findings if "demoted" in finding.message for task in finding.tasks]
    assert len(named) >= 8
    assert all(task.startswith("noisy/") for task in named)


def test_noise_does_not_crowd_out_the_tasks_that_teach():
    scheduler = eg.Scheduler(make_graph(noisy=20, sound=180), batch_size=10)
    picks = train(scheduler, lambda pick: coins(pick, 0.5 if pick.env == "noisy" else 0.03), 1200)
    assert env_shares(picks[600:])["noisy"] < 0.1


def test_a_pool_far_larger_than_a_batch_is_still_exploited():
    scheduler = eg.Scheduler(make_graph(mixed=500, passed=2500), batch_size=4)
    picks = train(scheduler, lambda pick: MIXED if pick.env == "mixed" else PASSED, 300)
    assert env_shares(picks[150:])["mixed"] > 0.6


def test_a_pick_carries_its_reason_and_the_forecast():
    scheduler = eg.Scheduler(make_graph(a=20, b=20), batch_size=8)
    train(scheduler, lambda pick: coins(pick, 0.4), 40)
    prediction, picks = scheduler.predict(), scheduler.sample()
    numbers = [prediction.ids.index(pick.task) for pick in picks]
    assert {pick.reason.partition(":")[0] for pick in picks} == {"coverage", "exploitation"}
    assert [pick.predicted_mean for pick in picks] == pytest.approx(prediction.mean[numbers])
    assert [pick.predicted_variance for pick in picks] == pytest.approx(prediction.variance[numbers])


def test_an_explanation_names_the_neighbours_that_have_results():
    scheduler = eg.Scheduler(make_graph(a=4, b=4))
    scheduler.record({"a/1": MIXED, "b/2": PASSED})
    explanation = scheduler.explain("a/0")
    assert explanation.details["state"] == "never tried"
    assert [(each["task"], each["relation"]) for each in explanation.neighbors] == [
        ("a/1", "within_env"),
        ("b/2", "cross_env"),
    ]


def test_tasks_that_never_pass_give_way_even_when_nothing_is_mixed():
    scheduler = eg.Scheduler(make_graph(hopeless=20, learnt=80), batch_size=10)
    picks = train(scheduler, lambda pick: FAILED if pick.env == "hopeless" else PASSED, 1500)
    assert 0.04 < env_shares(picks[1000:])["hopeless"] < 0.3


def test_progress_clears_a_demoted_task():
    scheduler = eg.Scheduler(make_graph(a=4))
    demoted = []
    for passes in [3] * 6 + [6] * 3:
        scheduler.record({"a/0": [1] * passes + [0] * (8 - passes)})
        demoted.append(scheduler.explain("a/0").details["demoted"])
    assert (demoted[0], demoted[5], demoted[-1]) == (False, True, False)
