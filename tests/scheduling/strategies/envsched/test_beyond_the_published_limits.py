import numpy as np
import pytest

import envsched_gym as eg
from tests.scheduling.helpers import quietly
from tests.scheduling.strategies.envsched.test_caps import batches, pool

pytestmark = quietly


@pytest.mark.parametrize("strategy", ["basic", "envsched"])
def test_plans_made_before_any_result_move_on_to_other_tasks(strategy):
    picks = eg.Scheduler(pool(*[25] * 8), strategy, batch_size=16).sample(96)
    assert len({pick.task for pick in picks}) == 96


def test_the_first_batch_spreads_over_more_environments_than_it_has_places():
    vectors = np.array([[1, 0, 0], [1, 0.1, 0], [1, 0.2, 0], [0, 1, 0], [0, 0, 1]])
    graph = eg.TaskGraph.from_vectors(list("abcde"), list("vwxyz"), vectors, vectors)
    assert [pick.task for pick in eg.Scheduler(graph, "envsched", batch_size=3).sample()] == ["e", "a", "d"]


def test_the_first_batch_passes_over_a_blocked_medoid():
    first = eg.Scheduler(pool(9, 9), "envsched", batch_size=4).sample()[0].task
    scheduler = eg.Scheduler(pool(9, 9), "envsched", batch_size=4)
    scheduler.block(first)
    tasks = [pick.task for pick in scheduler.sample()]
    assert first not in tasks and tasks[0].startswith("e0/")


def test_groups_of_one_use_the_variance_that_the_mean_implies():
    graph = pool(4, 4, 4)
    scheduler = eg.Scheduler(graph, "envsched", batch_size=4)
    for step in range(20):
        scheduler.record({task: [[0, 1, (step + n) % 2][n // 4]] for n, task in enumerate(graph.ids)})
    prediction = scheduler.predict()
    assert prediction.details["direct_variance"] == pytest.approx(prediction.mean * (1 - prediction.mean))
    assert prediction.variance[8:].min() > prediction.variance[:8].max()


def test_one_single_rollout_does_not_hide_that_partial_credit_is_steady():
    scheduler = eg.Scheduler(graph := pool(4, 4), "envsched")
    for size in [8] * 20 + [1]:
        scheduler.record({task: [0.5] * size for task in graph.ids})
    assert 0 < scheduler.predict().variance.max() < 0.05


def test_exploitation_falls_back_on_retired_tasks():
    scheduler = eg.Scheduler(graph := pool(8, 8), eg.EnvSched(progress_min_training=16), batch_size=8)
    for step in range(12):
        scheduler.record({task: [0.9 - 0.005 * step**2] * 2 for task in graph.ids})
    assert scheduler.predict().details["retired"].all()
    assert [pick.reason.split(",")[0] for pick in scheduler.sample()[4:]] == ["exploitation: retired"] * 4


def test_steps_without_results_only_age_the_evidence():
    scheduler = eg.Scheduler(pool(6, 6), eg.EnvSched(half_life=0.05, recent_half_life=0.01), batch_size=2)
    scheduler.record({"e0/0": [0, 1], "e1/7": [1, 1]})
    fresh = scheduler.explain("e0/0").details["own_weight"]
    for pick in scheduler.sample(200):
        scheduler.cancel(pick)
    assert scheduler.explain("e0/0").details["own_weight"] < fresh
    assert scheduler.predict().mean[1] == pytest.approx(0.75, abs=0.05)


def test_zero_shrinkage_and_no_neighbours_leave_a_tasks_own_history():
    strategy = eg.EnvSched(
        own_shrinkage=0, graph_shrinkage=0, within_neighbors=0, cross_neighbors=0, progress_neighbors=0
    )
    scheduler = eg.Scheduler(pool(2, 1), strategy)
    scheduler.record({"e0/0": [0, 0], "e0/1": [1, 1]})
    assert scheduler.predict().mean == pytest.approx([0, 1, 0.5], abs=1e-9)
    assert len(scheduler.sample(5)) == 5


def test_the_saved_state_stops_growing():
    scheduler = eg.Scheduler(graph := pool(5, 5), eg.EnvSched(half_life=1, recent_half_life=0.5))
    sizes = []
    for _ in range(2):
        for _ in range(100):
            scheduler.record({task: [0, 1] for task in graph.ids})
        sizes.append(sum(array.nbytes for array in scheduler.strategy.run.memory.export().values()))
    assert sizes[0] == sizes[1]


def test_saved_neighbours_are_not_used_with_other_vectors(tmp_path):
    graph = pool(10, 10)
    changed = eg.TaskGraph.from_vectors(graph.ids, ["e0"] * 10 + ["e1"] * 10, *np.eye(20)[None, :, :7].repeat(2, 0))
    saved, fresh = eg.Scheduler(graph, "envsched"), eg.Scheduler(changed, "envsched")
    for scheduler in saved, fresh:
        scheduler.record({task: [0, n % 2] for n, task in enumerate(graph.ids[:15])})
        scheduler.predict()
    saved.save(tmp_path / "state")
    assert eg.Scheduler.load(tmp_path / "state", changed).predict().mean.tolist() == fresh.predict().mean.tolist()


def test_a_large_pool_is_covered_and_exploited():
    scheduler = eg.Scheduler(pool(11_000, 11_000, 5), eg.EnvSched(within_weight=1), batch_size=32)
    played = batches(scheduler, 5, lambda pick: [0, 1] if pick.env == "e1" else [1, 1])
    assert {pick.env for pick in played[-1][:16]} == {"e0", "e1", "e2"}
    assert {pick.env for pick in played[-1][16:]} == {"e1"}


@pytest.mark.parametrize("strategy", ["basic", "envsched"])
def test_an_explanation_names_the_neighbours_that_lent_evidence(strategy):
    scheduler = eg.Scheduler(eg.TaskGraph.from_vectors(list("abcd"), list("xxyy"), *np.ones((2, 4, 2))), strategy)
    scheduler.record({"b": [0, 1], "c": [1, 1]})
    lenders = scheduler.explain("a").neighbors
    assert [(each["task"], each["relation"]) for each in lenders] == [("b", "within_env"), ("c", "cross_env")]
    assert 0 < sum(each["weight"] for each in lenders) <= 1


def test_changing_a_prediction_does_not_change_the_scheduler():
    scheduler = eg.Scheduler(pool(5, 5), "envsched")
    scheduler.record({"e0/0": [0, 1]})
    scheduler.predict().variance[:] = -1
    assert (scheduler.predict().variance > 0).all()


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (eg.EnvSched, "coverage_ratio", 1.5),
        (eg.EnvSched, "half_life", 0),
        (eg.EnvSched, "half_life", float("nan")),
        (eg.EnvSched, "similarity_penalty", "0.1"),
        (eg.EnvSched, "within_neighbors", 2.5),
        (eg.EnvSched, "window_steps", None),
        (eg.Basic, "env_cap", 0),
        (eg.Basic, "exposure_scale", True),
    ],
)
def test_a_bad_setting_is_refused_by_name(kind, name, value):
    with pytest.raises(eg.UsageError, match=f"{name} must be .* not {value!r}"):
        kind(**{name: value})
