import math
import warnings

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.scheduling import HealthWarning, Plan
from tests.scheduling.helpers import every_built_in, every_strategy, make_graph, play, quietly


def found(scheduler, kind):
    return [name for f in scheduler.health().findings if f.kind == kind for name in f.envs + f.tasks]


@quietly
@every_built_in
def test_an_environment_that_always_fails_keeps_a_share_is_flagged_and_recovers(strategy):
    scheduler = eg.Scheduler(make_graph(tasks=20), strategy, batch_size=16)
    picks = []
    with pytest.warns(HealthWarning, match="failed in a") as caught:
        while sum(pick.env == "a" for pick in picks) < 50:
            picks += play(scheduler, 16, lambda pick: [0, 0, 0, 0] if pick.env == "a" else [0, 1, 0, 1])
            assert len(picks) < 50 / 0.05, "its share fell below a twentieth"
    assert sum("failed in" in str(warning.message) for warning in caught) == 1
    assert found(scheduler, "always_fails") == ["a"]

    later = play(scheduler, 480, lambda pick: [0, 1, 0, 1] if pick.env == "a" else [1, 1, 1, 1])
    assert found(scheduler, "always_fails") == []
    shares = np.reshape([pick.env == "a" for pick in later], (-1, 80)).mean(axis=1)
    assert shares.max() >= 0.25


@every_strategy
@pytest.mark.parametrize("group", [1, 8])
def test_when_everything_fails_batches_keep_coming_with_one_warning(strategy, group):
    scheduler = eg.Scheduler(make_graph(), strategy)
    with pytest.warns(HealthWarning, match="failed in every environment") as caught:
        assert len(play(scheduler, 300, lambda pick: [0] * group)) == 300
    assert len(caught) == 1
    assert caught[0].filename.endswith("helpers.py")


@quietly
def test_an_environment_that_always_passes_is_named():
    scheduler = eg.Scheduler(make_graph("ab"), "uniform")
    play(scheduler, 60, lambda pick: [1, 1, 1, 1] if pick.env == "b" else [0, 1, 1, 1])
    assert found(scheduler, "always_passes") == ["b"]


def test_a_task_that_stays_mixed_is_named_unless_it_improves():
    scheduler = eg.Scheduler(make_graph("a", 2), "uniform")
    with pytest.warns(HealthWarning, match="without progress: a/0"):
        for step in range(1, 17):
            scheduler.record({"a/0": [0, 1] * 10, "a/1": [1] * step + [0] * (20 - step)})
    assert found(scheduler, "stuck") == ["a/0"]


@every_strategy
def test_three_groups_with_a_guess_block_their_task_with_the_evidence(strategy):
    scheduler = eg.Scheduler(make_graph("ab", 3), strategy)
    (pick,) = scheduler.sample(1)
    guess = eg.Outcome(1, guessed="cancel(order_id=17) was never shown")
    scheduler.record({pick.task: [guess] * 8})
    scheduler.record({pick.task: [guess]})
    scheduler.load_state_dict(scheduler.state_dict())
    assert found(scheduler, "guessed") == []
    with pytest.warns(HealthWarning, match="won by guessing.*3 groups.*order_id=17"):
        scheduler.report(pick, [0, guess])
    assert found(scheduler, "guessed") == [pick.task]
    assert scheduler.history(pick.task)[-1] == [0, 1]
    assert "order_id=17" in scheduler.explain(pick.task).blocked
    assert pick.task not in {later.task for later in scheduler.sample(30)}


def test_a_warning_turned_into_an_error_loses_no_report_and_is_not_repeated_after_a_resume():
    scheduler = eg.Scheduler(make_graph())
    failures = {task: [0] * 8 for task in scheduler.ids}
    with warnings.catch_warnings(action="error"):
        with pytest.raises(HealthWarning):
            scheduler.record(failures)
        scheduler.load_state_dict(scheduler.state_dict())
        scheduler.record(failures)
    assert scheduler.metrics()["groups"] == 80


@quietly
def test_pool_success_is_not_skewed_by_selection():
    class Favourites(eg.Strategy):
        def plan(self, size):
            return Plan(self.run.rng.permutation([*range(9), self.run.rng.integers(10, 100)]), "skewed")

    scheduler = eg.Scheduler(make_graph("abcdefghij"), Favourites(), batch_size=10)
    assert scheduler.health().pool_success is None
    play(scheduler, 600, lambda pick: [0, 1] if pick.env == "a" else [1, 1])
    assert scheduler.metrics()["reward_mean"] == pytest.approx(0.55)
    assert scheduler.health().pool_success == pytest.approx(0.95)
    assert scheduler.health().env_success["a"] == 0.5
    assert "95.0%" in str(scheduler.health())


@quietly
@every_strategy
def test_metrics_are_flat_finite_numbers(strategy):
    scheduler = eg.Scheduler(make_graph(), strategy)
    for count in 0, 35:
        play(scheduler, count)
        metrics = scheduler.metrics()
        assert all(type(value) in (int, float) and math.isfinite(value) for value in metrics.values())
    assert (metrics["step"], metrics["rollouts"]) == (3, 140)
    for family in "share/", "reason/":
        assert sum(v for name, v in metrics.items() if name.startswith(family)) == pytest.approx(1)


@quietly
@every_built_in
def test_explain_shows_own_evidence_and_who_lent_theirs(strategy):
    scheduler = eg.Scheduler(make_graph("ab", 4), strategy)
    scheduler.record({"a/0": [0, 1], "a/1": [1, 1], "b/0": [0, 0]})
    explanation = scheduler.explain("a/0")
    assert (explanation.groups, explanation.history) == (1, [[0, 1]])
    assert np.isclose(explanation.predicted_variance, scheduler.predict().variance[0])
    lenders = {neighbor["task"] for neighbor in explanation.neighbors}
    assert lenders == (set() if strategy == "uniform" else {"a/1", "b/0"})
    assert all(task in str(explanation) for task in lenders)
