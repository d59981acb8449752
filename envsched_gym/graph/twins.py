"""Neighbours where many tasks are twins: they share an environment and a vector, as those of a template do.

A plain search would fill a task's places with the twins of its one best match, and give the same ones to all of
its own twins. So the search runs between sets of twins, and each task then draws its own few from each set.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from envsched_gym.graph.features import numbered
from envsched_gym.graph.nearest import nearest_of_all
from envsched_gym.graph.space import Space
from envsched_gym.graph.vectors import Ints, Reals

PLACES_PER_SET = 2


def spread_neighbors(space: Space, k: int) -> tuple[Ints, Reals]:
    """As `nearest_of_all`, but a set of twins gets further places only when the other sets have run out."""
    _, sets = numbered(zip(space.env_index.tolist(), map(bytes, space.vectors), strict=True))
    members, sizes = np.lexsort((space.hashes, sets)), np.bincount(sets)
    starts = sizes.cumsum() - sizes
    leaders = members[starts]
    nearest, similarities = nearest_of_all(
        Space(space.vectors[leaders], space.among, space.env_index[leaders], space.hashes[leaders]), k
    )
    counts = _allot(np.where(nearest >= 0, sizes[nearest], 0), k).ravel()

    def per_place(values: NDArray[Any], empty: int) -> NDArray[Any]:
        padded = np.pad(values, ((0, 0), (0, 1)), constant_values=empty)
        return padded.ravel().repeat(counts).reshape(len(sizes), k)[sets]

    sources = per_place(nearest, empty=-1)
    turns = (space.hashes[:, None] * space.hashes[leaders][sources] >> 8) + np.arange(k)
    neighbors = np.where(sources >= 0, members[starts[sources] + turns % sizes[sources]], -1)
    return neighbors, per_place(similarities, empty=0)


def _allot(sizes: Ints, places: int) -> Ints:
    """Deal each row's places to its sets in rounds, nearest set first. A last column counts the empty places."""
    counts, left = np.zeros_like(sizes), np.full((len(sizes), 1), places)
    for _ in range(0, places, PLACES_PER_SET):
        offers = np.minimum(sizes - counts, PLACES_PER_SET)
        taken = np.clip(left - (offers.cumsum(axis=1) - offers), 0, offers)
        counts += taken
        left -= taken.sum(axis=1, keepdims=True)
    return np.hstack([counts, left])
