from collections import Counter

import numpy as np
import pytest

import envsched_gym as eg
from tests.scheduling.helpers import quietly, rewards_of

pytestmark = quietly


def pool(*sizes):
    envs = [f"e{env}" for env, size in enumerate(sizes) for _ in range(size)]
    vectors = np.random.default_rng(0).normal(size=(2, len(envs), 5))
    return eg.TaskGraph.from_vectors([f"{env}/{n}" for n, env in enumerate(envs)], envs, *vectors)


def batches(scheduler, count, world=rewards_of):
    played = []
    for _ in range(count):
        played.append(scheduler.sample())
        for pick in played[-1]:
            scheduler.report(pick, world(pick))
    return played


def by_env(*played):
    return Counter(pick.env for batch in played for pick in batch)


def only_e0_varies(pick):
    return [0, 1, 0, 1] if pick.env == "e0" else [1, 1, 1, 1]


@pytest.mark.parametrize("strategy", ["basic", "envsched"])
@pytest.mark.parametrize("sizes", [[300], [150, 150], [20] * 17, [20] * 20, [400, 1, 2], [1] * 90, [8] * 8])
def test_default_caps_fill_every_batch_whatever_the_pool(strategy, sizes):
    for batch in batches(eg.Scheduler(pool(*sizes), strategy, batch_size=64), 6):
        assert len({pick.task for pick in batch}) == 64


@pytest.mark.parametrize(("envs", "batch_size", "cap"), [(40, 64, 4), (40, 128, 8), (8, 64, 16), (8, 16, 4)])
def test_the_default_cap_scales_with_the_pool_and_the_batch(envs, batch_size, cap):
    played = batches(eg.Scheduler(pool(*[60] * envs), "envsched", batch_size), 8, only_e0_varies)
    assert max(max(by_env(batch).values()) for batch in played) == cap
    assert not any("past a cap" in pick.reason for batch in played for pick in batch)


@pytest.mark.parametrize("kind", [eg.Basic, eg.EnvSched])
def test_an_explicit_cap_never_scales(kind):
    for batch in batches(eg.Scheduler(pool(*[30] * 4), kind(env_cap=4), batch_size=16), 8, only_e0_varies):
        assert set(by_env(batch).values()) == {4}


@pytest.mark.parametrize("kind", [eg.Basic, eg.EnvSched])
def test_a_cap_that_cannot_fill_the_batch_bends_evenly_and_says_so(kind):
    for batch in batches(eg.Scheduler(pool(30, 30, 30), kind(env_cap=2), batch_size=12), 5, only_e0_varies)[1:]:
        assert set(by_env(batch).values()) == {4}
        assert sum("past a cap" in pick.reason for pick in batch) >= 6


def test_an_explicit_cap_outlasts_the_default_ones():
    strategy = eg.EnvSched(env_cap=2, window_cap=12)
    played = batches(eg.Scheduler(pool(20, 20, 2), strategy, batch_size=6), 6, only_e0_varies)
    assert all(set(by_env(batch).values()) == {2} for batch in played)  # so e2's two tasks never rest


@pytest.mark.parametrize("seed", range(15))
def test_caps_hold_unless_a_pick_says_otherwise(seed):
    rng = np.random.default_rng(seed)
    env_cap, window_cap, streak, batch_size = rng.integers([1, 2, 1, 1], [6, 12, 4, 14]).tolist()
    strategy = eg.EnvSched(env_cap=env_cap, cold_start_env_cap=1, window_cap=window_cap, consecutive_cap=streak)
    graph = pool(14, *rng.integers(1, 9, rng.integers(8)))
    played = batches(eg.Scheduler(graph, strategy, batch_size), 12)

    def fits(task, so_far, step):
        env, window = task.partition("/")[0], played[max(step - 2, 0) : step]
        rests = step >= streak and all(task in [p.task for p in batch] for batch in played[step - streak : step])
        return by_env(so_far)[env] < env_cap and by_env(so_far, *window)[env] < window_cap and not rests

    for step, batch in enumerate(played[1:], 1):
        for place, pick in enumerate(batch):
            if "past a cap" in pick.reason:
                unpicked = set(graph.ids) - {each.task for each in batch[:place]}
                assert not any(fits(task, batch[:place], step) for task in unpicked)
            else:
                assert fits(pick.task, batch[:place], step)


def test_zero_turns_off_the_window_and_the_rest():
    strategy = eg.EnvSched(coverage_ratio=0, window_cap=0, consecutive_cap=0, env_cap=2, exposure_scale=1e6)
    played = batches(eg.Scheduler(pool(2, 9, 9), strategy, batch_size=3), 9, only_e0_varies)
    assert [by_env(batch)["e0"] for batch in played[-5:]] == [2] * 5


@pytest.mark.parametrize("strategy", ["basic", "envsched"])
@pytest.mark.parametrize("batch_size", [1, 2, 10])
def test_coverage_keeps_its_share_in_the_smallest_batches(strategy, batch_size):
    played = batches(eg.Scheduler(pool(20, 20), strategy, batch_size), 41)[1:]
    assert sum(pick.reason.startswith("coverage") for batch in played for pick in batch) == 20 * batch_size


def test_coverage_follows_the_weights():
    strategy = eg.EnvSched(coverage_ratio=1)
    scheduler = eg.Scheduler(pool(40, 40, 40), strategy, batch_size=16, weights={"e0": 3, "e2": 0})
    assert by_env(*batches(scheduler, 6)[1:]) == {"e0": 60, "e1": 20}
