"""Which tasks to compare with which candidates: every pair in small searches, nearby k-means cells in large ones."""

import warnings
import zlib
from collections.abc import Iterator

import numpy as np

from envsched_gym.graph.space import Space
from envsched_gym.graph.vectors import Ints, Reals, blocks, lengths, rounded, split_by

Pairings = Iterator[tuple[Ints, Ints]]

EXACT_LIMIT = 10_000
"""A search among at most this many candidates compares every pair."""
CELL_SIZE = 512
PROBES = 12
TWINS_KEPT = 64
SMALL_ENV = 128


def pairings(space: Space, candidates: Ints, k: int) -> Pairings:
    """Blocks of ascending tasks and their candidates, to find `k` neighbours. No pair comes twice."""
    if space.among == "same":
        yield from _by_env(space, candidates, k)
    elif space.among == "any" or np.ptp(space.env_index):
        yield from _search(space, np.arange(len(space.vectors)), candidates, k)


def _by_env(space: Space, candidates: Ints, k: int) -> Pairings:
    """Small environments share blocks, since a few wasted products cost less than a block of their own."""
    candidates = candidates[np.argsort(space.env_index[candidates], kind="stable")]
    is_small = space.env_sizes[candidates] <= SMALL_ENV
    small, large = candidates[is_small], candidates[~is_small]
    for start in range(0, len(small), SMALL_ENV // 4):
        block = small[start : start + SMALL_ENV // 4]
        yield np.sort(np.concatenate([space.env_members[env] for env in set(space.env_index[block])])), block
    envs, starts = np.unique(space.env_index[large], return_index=True)
    for env, own in zip(envs, np.split(large, starts)[1:], strict=True):
        yield from _search(space, space.env_members[env], own, k)


def _search(space: Space, tasks: Ints, candidates: Ints, k: int) -> Pairings:
    if len(candidates) > EXACT_LIMIT:
        candidates = _thin_twins(space, candidates, TWINS_KEPT + k)
    if len(candidates) <= EXACT_LIMIT:
        yield tasks, candidates
        return
    centres, cells = _cells(space, candidates)
    probes = _closest_cells(space, tasks, centres, cells, min(max(PROBES, k + 1), len(cells)))
    for ranks in probes[:, :1], probes[:, 1:]:  # the closest cell first: it rules out most of the others
        for members, places in zip(cells, split_by(ranks.ravel(), len(cells)), strict=True):
            yield tasks[places // ranks.shape[1]], members


def _thin_twins(space: Space, tasks: Ints, kept: int) -> Ints:
    """Keep only so many tasks of each vector. The others could only tie, and k-means could not part them."""
    checksums = np.fromiter((zlib.crc32(space.vectors[task].data) for task in tasks), np.int64)
    order = np.lexsort((space.tie_order(int(tasks[0]), tasks), checksums))
    rank = np.arange(len(tasks)) - np.searchsorted(checksums[order], checksums[order])
    return tasks[np.sort(order[rank < kept])]


def _cells(space: Space, candidates: Ints) -> tuple[Reals, list[Ints]]:
    """Clusters of about `CELL_SIZE` candidates, and the direction of each."""
    from scipy.cluster.vq import kmeans2

    count = len(candidates) // CELL_SIZE
    training = space.vectors[np.random.default_rng(0).choice(candidates, count * 40, replace=False)]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # an empty cluster is dropped below
        centres, _ = kmeans2(training, training[:count], iter=6, minit="matrix")
    centres = rounded(centres / lengths(centres), space.vectors.dtype.type)
    parts = blocks(len(candidates), count)
    labels = np.concatenate([(space.vectors[candidates[rows]] @ centres.T).argmax(axis=1) for rows in parts])
    used, labels = np.unique(labels, return_inverse=True)
    return centres[used], [candidates[places] for places in split_by(labels)]


def _closest_cells(space: Space, tasks: Ints, centres: Reals, cells: list[Ints], count: int) -> Ints:
    """Each task's `count` closest cells, in order. A cell with no possible neighbour in it comes last."""
    envs = [space.env_index[members] for members in cells]
    sole_env = np.array([each[0] if np.ptp(each) == 0 else -1 for each in envs])
    probes = np.empty((len(tasks), count), np.int64)
    for rows in blocks(len(tasks), len(cells)):
        closeness = space.vectors[tasks[rows]] @ centres.T
        if space.among == "other" and sole_env.max() >= 0:
            closeness[space.env_index[tasks[rows], None] == sole_env] = -2
        for rank in range(count):
            probes[rows, rank] = closest = closeness.argmax(axis=1)
            closeness[np.arange(len(closest)), closest] = -np.inf
    return probes
