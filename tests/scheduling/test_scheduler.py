from collections import Counter

import numpy as np
import pytest

import envsched_gym as eg
from tests.scheduling.helpers import every_strategy, histories, make_graph, play, quietly, rewards_of

pytestmark = quietly


@every_strategy
def test_one_pick_at_a_time_gives_the_same_stream_as_a_batch(strategy):
    whole, single = (eg.Scheduler(make_graph(), strategy, batch_size=8) for _ in range(2))
    assert whole.sample(20) == [single.sample(1)[0] for _ in range(20)]


@every_strategy
def test_every_pick_has_a_reason_a_prediction_and_its_own_seed(strategy):
    picks = play(eg.Scheduler(make_graph(), strategy), 100)
    assert all(pick.reason and pick.task.startswith(pick.env) for pick in picks)
    assert all(0 <= pick.predicted_mean <= 1 and 0 <= pick.predicted_variance <= 0.25 for pick in picks)
    assert len({pick.seed for pick in picks}) == len({pick.id for pick in picks}) == 100


@every_strategy
@pytest.mark.parametrize(("envs", "tasks", "batch"), [("a", 1, None), ("a", 3, 64), ("ab", 1, 5)])
def test_tiny_pools_fill_any_request(strategy, envs, tasks, batch):
    scheduler = eg.Scheduler(make_graph(envs, tasks), strategy, batch)
    for _ in range(3):
        picks = scheduler.sample(70)
        assert len(picks) == 70
        for pick in picks:
            scheduler.report(pick, [0, 1])


def test_a_step_closes_on_results_not_on_plans():
    scheduler = eg.Scheduler(make_graph(), batch_size=4)
    picks = scheduler.sample(12)
    for pick in picks[11], picks[0], picks[5]:
        scheduler.report(pick, [1, 0])
    assert scheduler.step == 0
    scheduler.cancel(picks[7])
    assert scheduler.step == 1
    assert len(scheduler.pending) == 8


def test_a_repeated_report_never_counts_twice():
    scheduler = eg.Scheduler(make_graph())
    (pick,) = scheduler.sample(1)
    assert scheduler.report(pick.id, [1, 0])
    assert not scheduler.report(pick, [1, 1])
    assert not scheduler.cancel(pick)
    assert scheduler.history(pick.task) == [[1, 0]]


def test_unscored_rollouts_are_counted_but_teach_nothing():
    scheduler = eg.Scheduler(make_graph())
    partly, wholly = scheduler.sample(2)
    scheduler.report(partly, [1, None, eg.Outcome(0, verified=False), 1])
    scheduler.report(wholly, [None, None])
    assert scheduler.history(partly.task) == [[1, 0, 1]]
    assert scheduler.history(wholly.task) == []
    assert scheduler.metrics()["unscored"] == 3
    assert not scheduler.pending


@pytest.mark.parametrize(
    "rewards", [(1, 0), np.array([1, 0], np.float32), [np.True_, False], iter([1.0, 0.0]), [1 + 1e-7, 0]]
)
def test_rewards_come_in_any_numeric_form(rewards):
    scheduler = eg.Scheduler(make_graph())
    (pick,) = scheduler.sample(1)
    scheduler.report(pick, rewards)
    assert scheduler.history(pick.task) == [[1.0, 0.0]]


@pytest.mark.parametrize(
    ("rewards", "message"),
    [
        ([1, 1.5], "1.5 is outside the reward_range 0 to 1"),
        ([-0.001], "outside the reward_range"),
        ([0, float("nan")], "not finite"),
        ([eg.Outcome(float("inf"), guessed="it guessed")], "not finite"),
        ([eg.Outcome(1, verified="yes")], "True or False"),
        (["1"], "must be a number"),
        ([[1, 0]], "must be a number"),
        ([10**400], "must be a number"),
        (1.0, "one reward per rollout"),
        ("10", "one reward per rollout"),
        (None, "one reward per rollout"),
    ],
)
def test_a_bad_reward_is_a_clear_error_that_changes_nothing(rewards, message):
    scheduler = eg.Scheduler(make_graph())
    (pick,) = scheduler.sample(1)
    before = scheduler.state_dict()
    with pytest.raises(eg.UsageError, match=message):
        scheduler.report(pick, rewards)
    with pytest.raises(eg.UsageError, match=message):
        scheduler.record({"a/0": [1, 0], "a/1": rewards})
    assert scheduler.state_dict() == before


def test_picks_and_tasks_from_elsewhere_are_refused():
    scheduler = eg.Scheduler(make_graph())
    scheduler.sample(1)
    (foreign,) = eg.Scheduler(make_graph("xy")).sample(1)
    for pick, message in (foreign, "did not issue"), (7, "did not issue"), ("a/1", "use record"):
        with pytest.raises(eg.UsageError, match=message):
            scheduler.report(pick, [1])
    with pytest.raises(KeyError, match="Did you mean 'a/1'"):
        scheduler.record({"a/0": [1], "A/1": [1]})
    assert scheduler.history("a/0") == []


def test_record_is_a_whole_step_of_its_own():
    scheduler = eg.Scheduler(make_graph(), batch_size=2)
    first, second = scheduler.sample(2)
    scheduler.report(first, [1])
    scheduler.record({"a/0": [1, 0], "b/0": [0, 0], "c/0": [1, 1]})
    assert (scheduler.step, scheduler.metrics()["picks"]) == (1, 5)
    scheduler.report(second, [1])
    assert scheduler.step == 2


@every_strategy
def test_a_blocked_task_is_never_picked_even_from_the_current_plan(strategy):
    scheduler = eg.Scheduler(make_graph("ab", 4), strategy, batch_size=8)
    (first,) = scheduler.sample(1)
    free = {first.task, "a/0"}
    for task in set(scheduler.ids) - free:
        scheduler.block(task)
    assert {pick.task for pick in play(scheduler, 40)} == free


def test_blocking_everything_is_an_error_until_something_is_unblocked():
    scheduler = eg.Scheduler(make_graph("a", 2))
    scheduler.block("a/0")
    scheduler.block("a/1")
    with pytest.raises(eg.UsageError, match="Every task is blocked"):
        scheduler.sample(1)
    scheduler.unblock("a/1")
    assert [pick.task for pick in scheduler.sample(2)] == ["a/1", "a/1"]


def test_history_holds_the_latest_sixteen_groups_through_a_long_run():
    scheduler = eg.Scheduler(make_graph("ab", 3), "uniform", batch_size=50)
    expected = {task: [] for task in scheduler.ids}
    for pick in scheduler.sample(9000):
        expected[pick.task].append([pick.id / 9000] * (1 + pick.id % 3))
        scheduler.report(pick, expected[pick.task][-1])
    assert histories(scheduler) == {task: groups[-16:] for task, groups in expected.items()}


@every_strategy
def test_looking_does_not_change_the_run(strategy):
    watched, alone = (eg.Scheduler(make_graph(), strategy) for _ in range(2))

    def look(pick):
        watched.predict(), watched.metrics(), watched.health(), watched.explain(pick.task)
        return rewards_of(pick)

    assert play(watched, 45, look) == play(alone, 45)


@every_strategy
def test_predictions_follow_the_rewards(strategy):
    scheduler = eg.Scheduler(make_graph("abc", 3), strategy)
    world = {"a": [0, 0, 0, 0], "b": [0, 1, 0, 1], "c": [1, 1, 1, 1]}
    for _ in range(5):
        scheduler.record({task: world[task[0]] for task in scheduler.ids})
    prediction = scheduler.predict()
    assert list(prediction.ids) == list(scheduler.ids)
    assert prediction.mean[0] < prediction.mean[3] < prediction.mean[6]
    assert prediction.variance[3] > max(prediction.variance[0], prediction.variance[6])


@every_strategy
@pytest.mark.parametrize("slots", [4, 4096])
def test_ten_tasks_are_all_covered_with_few_slots_or_many(strategy, slots):
    scheduler = eg.Scheduler(make_graph("ab", 5), strategy, batch_size=8)
    running, counts = scheduler.sample(slots), Counter()
    for oldest in range(400):
        scheduler.report(running[oldest], [0, 1, 0, 1] if running[oldest].env == "a" else [0, 0, 0, 0])
        running += scheduler.sample(1)
        counts[running[-1].task] += 1
    assert min(counts[task] for task in scheduler.ids) >= 400 * 0.02
