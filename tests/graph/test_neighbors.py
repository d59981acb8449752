import tracemalloc

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.graph import Nearest, TaskProfile

RELATIONS = ["within_env", "cross_env"]


def graph_of(envs, vectors):
    return eg.TaskGraph.from_vectors([f"task{n}" for n in range(len(envs))], envs, vectors, vectors)


def best_similarities(envs, vectors, relation, k, tasks):
    """By brute force, with -1 where there is no neighbour."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    allowed = (envs[tasks, None] == envs) == (relation == "within_env")
    allowed[np.arange(len(tasks)), tasks] = False
    cosines = np.where(allowed, np.maximum(unit[tasks] @ unit.T, 0), -1)
    return -np.sort(-np.pad(cosines, ((0, 0), (0, k)), constant_values=-1))[:, :k]


@pytest.mark.parametrize("relation", RELATIONS)
@pytest.mark.parametrize("seed", range(12))
def test_neighbours_are_the_most_similar_tasks(relation, seed):
    rng = np.random.default_rng(seed)
    size, k = int(rng.choice([1, 2, 9, 80, 700])), int(rng.integers(1, 14))
    envs, vectors = rng.zipf(1.6, size) % rng.integers(1, 30), rng.normal(size=(size, rng.integers(1, 9)))
    neighbors, similarities = graph_of(envs, vectors).neighbors(relation, k)

    expected = best_similarities(envs, vectors, relation, k, np.arange(size))
    np.testing.assert_allclose(np.where(neighbors < 0, -1, similarities), expected, atol=2e-7)
    for task, row in enumerate(neighbors):
        found = row[row >= 0]
        assert task not in found and len(set(found)) == len(found)
        assert ((envs[found] == envs[task]) == (relation == "within_env")).all()


@pytest.mark.parametrize("relation", RELATIONS)
def test_candidates_may_arrive_in_any_order_even_with_many_ties(relation):
    rng = np.random.default_rng(0)
    graph = graph_of(rng.integers(5, size=900), rng.normal(size=(20, 40))[rng.integers(20, size=900)])
    nearest, arrival = Nearest(graph.space(relation), 12), rng.permutation(900)
    for arrived in 1, 2, 30, 31, 400, 464, 900:
        nearest.include(arrival < arrived)
    np.testing.assert_array_equal(nearest.neighbors(), graph.neighbors(relation, 12))


def test_equal_tasks_do_not_share_the_same_few_neighbours():
    envs = np.arange(600) % 20
    neighbors, _ = graph_of(envs, np.ones((600, 3))).neighbors("cross_env", 12)
    assert len(np.unique(neighbors[envs == 0])) > 200
    assert np.bincount(neighbors.ravel()).max() < 3 * 12


def test_ties_are_spread_over_environments_however_large_one_is():
    envs = np.concatenate([np.zeros(1000, int), np.arange(200) % 20 + 1])
    neighbors, _ = graph_of(envs, np.ones((1200, 3))).neighbors("cross_env", 12)
    reached = envs[neighbors[envs > 0]]
    assert (reached == 0).mean() < 0.1
    assert np.mean([len(set(row)) for row in reached]) > 8


def test_ties_follow_the_ids_and_not_the_order_of_tasks():
    def named_neighbors(ids):
        graph = eg.TaskGraph.from_vectors(ids, [task[0] for task in ids], *np.ones((2, len(ids), 2)))
        rows = zip(ids, graph.neighbors("cross_env", 5)[0], strict=True)
        return {task: [ids[neighbor] for neighbor in row] for task, row in rows}

    ids = [f"{env}/{number}" for env in "abcd" for number in range(20)]
    assert named_neighbors(ids) == named_neighbors(ids[::-1])


@pytest.mark.parametrize(("relation", "env_count"), [("within_env", 1), ("cross_env", 300)])
def test_a_large_pool_finds_nearly_all_neighbours_in_little_memory(relation, env_count):
    rng, size = np.random.default_rng(0), 14_000
    envs = rng.integers(env_count, size=size)
    vectors = rng.normal(size=(40, 12))[rng.integers(40, size=size)] + 0.5 * rng.normal(size=(size, 12))
    graph = graph_of(envs, vectors)
    tracemalloc.start()
    _, similarities = graph.neighbors(relation, 6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    sample = np.arange(0, size, 100)
    last_of_the_best = best_similarities(envs, vectors, relation, 6, sample)[:, -1:]
    assert (similarities[sample] >= last_of_the_best - 1e-6).mean() > 0.95
    assert peak < size * size // 2


def test_environments_that_lie_far_apart_still_get_cross_neighbours_in_a_large_pool():
    envs = (np.arange(12_000) >= 11_980).astype(int)
    vectors = np.random.default_rng(0).normal(size=(12_000, 6)) + 8 * np.eye(6)[envs]
    neighbors, _ = graph_of(envs, vectors).neighbors("cross_env", 12)
    assert (neighbors >= 0).all() and (envs[neighbors] != envs[:, None]).all()


def test_a_large_pool_of_equal_tasks_gets_varied_neighbours():
    neighbors, similarities = graph_of(np.arange(12_000) % 50, np.ones((12_000, 2))).neighbors("cross_env", 12)
    assert similarities.min() == pytest.approx(1) and len(np.unique(neighbors)) > 60


def declared(*templates):
    """Each template is an environment, a topology and a number of tasks."""
    return eg.TaskGraph.from_profiles(
        TaskProfile(f"{env}/{topology}/{number}", env, topology=tuple(topology))
        for env, topology, count in templates
        for number in range(count)
    )


def test_one_template_does_not_take_every_cross_place():
    graph = declared(("a", "xyz", 9), ("b", "xyz", 9), ("c", "xy", 1), ("d", "x", 9), ("e", "q", 9))
    neighbors, similarities = graph.neighbors("cross_env", 5)
    assert {"".join(graph.ids[each][0] for each in row) for row in neighbors[:9]} == {"bbcdd"}
    assert len({tuple(row) for row in neighbors[:9]}) > 6
    np.testing.assert_allclose(similarities[0], graph.space("cross_env").similarity([0], neighbors[0])[0], atol=1e-6)


@pytest.mark.parametrize("k", [0, 1, 7, 12])
def test_a_template_takes_more_cross_places_when_no_other_is_left(k):
    neighbors, _ = declared(("a", "x", 20), ("b", "x", 7)).neighbors("cross_env", k)
    for row in neighbors[:20]:
        assert len(set(row[:7]) & set(range(20, 27))) == min(k, 7) and (row[7:] == -1).all()
