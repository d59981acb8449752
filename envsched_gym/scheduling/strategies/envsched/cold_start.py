"""The first batch: a typical task of each environment, and then tasks that are unlike those."""

import numpy as np

from envsched_gym.graph import Space
from envsched_gym.graph.pairings import EXACT_LIMIT
from envsched_gym.graph.vectors import blocks
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.scheduling.strategies.caps import Cap, Room
from envsched_gym.scheduling.strategies.greedy import BENT
from envsched_gym.scheduling.strategy import Run

SAMPLED_REFERENCES = 64
TYPICAL = "cold start: typical of its environment"
NOVEL = "cold start: unlike the rest of the batch"


def cold_start(run: Run, size: int, cap: Cap) -> tuple[list[int], list[str]]:
    """Tasks and their reasons. In a pool of more than `EXACT_LIMIT`, tasks are compared with a sample."""
    graph, space = run.graph, run.graph.space("within_env")
    by_name = [graph.env_members[env] for env in np.argsort(graph.env_names)]
    pools = [allowed for members in by_name if len(allowed := members[run.allowed[members]])]
    references = EXACT_LIMIT if len(graph.ids) <= EXACT_LIMIT else SAMPLED_REFERENCES
    medoids = np.array([tasks[_centrality(space, tasks, references).argmax()] for tasks in pools])
    if len(medoids) > size:
        first = int(_centrality(space, medoids, references).argmin())
        return _far_apart(space, medoids, first, size), [TYPICAL] * size
    room = Room(run, [cap])
    for medoid in medoids.tolist():
        room.take(medoid)
    samples = [space.sample(tasks, size + len(tasks) * EXACT_LIMIT // len(graph.ids)) for tasks in pools]
    reasons = _add_novel(room, space, np.sort(np.concatenate(samples)), size)
    return room.tasks, [TYPICAL] * len(medoids) + reasons


def _centrality(space: Space, tasks: Ints, references: int) -> Floats:
    """Each task's total similarity to the others."""
    others, totals = space.sample(tasks, references), np.empty(len(tasks))
    for block in blocks(len(tasks), len(others)):
        similarities = space.similarity(tasks[block], others)
        similarities[tasks[block, None] == others] = 1
        totals[block] = similarities.sum(axis=1)
    return totals


def _far_apart(space: Space, tasks: Ints, first: int, size: int) -> list[int]:
    vectors, redundancy, places = space.vectors[tasks], np.zeros(len(tasks)), [first]
    while len(places) < size:
        np.maximum(redundancy, vectors @ vectors[places[-1]], out=redundancy)
        redundancy[places[-1]] = np.inf
        places.append(int(redundancy.argmin()))
    return [int(tasks[place]) for place in places]


def _add_novel(room: Room, space: Space, candidates: Ints, size: int) -> list[str]:
    vectors, envs = space.vectors[candidates], space.env_index[candidates]
    redundancy, env_redundancy = np.zeros((2, len(candidates)))
    reasons, compared = [], 0
    while len(room.tasks) < size:
        for task in room.tasks[compared:]:
            products = vectors @ space.vectors[task]
            np.maximum(redundancy, products, out=redundancy)
            np.maximum(env_redundancy, products * (envs == space.env_index[task]), out=env_redundancy)
        compared = len(room.tasks)
        is_available = room.free[candidates] & room.open_envs()[envs]
        overlap = np.where(is_available, 0.65 * redundancy + 0.35 * env_redundancy, np.inf)
        reasons.append(NOVEL + BENT * room.take(int(candidates[overlap.argmin()])))
    return reasons
