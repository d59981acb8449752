"""One similarity over a pool: the vectors, who may be whose neighbour, and how ties are broken."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from envsched_gym.graph.vectors import Ints, Reals, split_by

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Space:
    """Tasks are numbered by their rows. Neighbours come from the same, the other or any environments."""

    vectors: Reals
    among: Literal["same", "other", "any"]
    env_index: Ints
    hashes: NDArray[np.uint32]
    """Of each task's id. Odd, so that a product of two loses nothing."""
    links: "csr_array | None" = None
    """Has a 1 where the column's task is a part of the row's. `Nearest` takes that as their similarity."""

    @cached_property
    def env_members(self) -> list[Ints]:
        return split_by(self.env_index)

    @cached_property
    def env_sizes(self) -> NDArray[np.float32]:
        """Per task, the size of its environment."""
        return np.bincount(self.env_index).astype(np.float32)[self.env_index]

    def checksum(self) -> int:
        """Changes with the tasks, their order, their environments or their vectors."""
        return zlib.crc32(self.vectors.data, zlib.crc32(self.env_index.data, zlib.crc32(self.hashes.data)))

    def similarity(self, rows: Ints | slice, columns: Ints | list[int]) -> Reals:
        """The cosine of each of `rows` with each of `columns`. A negative one counts as 0."""
        products = self.vectors[rows] @ self.vectors[columns].T
        return np.clip(products, 0, 1, out=products)

    def tie_order(self, tasks: Ints | int, others: Ints) -> NDArray[np.float32]:
        """Of `others` that are equally similar to a task, those with the least values come first.

        A hash of both ids gives each task its own order. Scaling it by the environment's size gives each
        environment the same chance, so that a large one does not take every place.
        """
        return (self.hashes[tasks] * self.hashes[others]).astype(np.float32) * self.env_sizes[others]

    def sample(self, tasks: Ints, limit: int) -> Ints:
        """All of `tasks`, or a fixed `limit` of them that is spread over environments. Keeps their order."""
        if len(tasks) <= limit:
            return tasks
        return tasks[np.sort(np.argpartition(self.tie_order(int(tasks[0]), tasks), limit)[:limit])]
