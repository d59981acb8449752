"""Every task's k most similar tasks, among candidates that arrive a few at a time."""

from collections.abc import MutableMapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envsched_gym.graph.pairings import pairings
from envsched_gym.graph.space import Space
from envsched_gym.graph.vectors import Ints, Reals, blocks

Keys = NDArray[np.uint64]

CANDIDATES_AT_ONCE = 256
_LEVELS = 1 << 23
_LOW_BITS = 40


class Nearest:
    """Exact, whatever the order or batching of candidates, while no more than `EXACT_LIMIT` come at once.

    A neighbour is one integer: its similarity, then its tie order, then its number. So keeping the best is a
    plain sort, and 0 is an empty place. Most candidates fall short of a task's k-th best, and cost only a
    product and a comparison.
    """

    def __init__(self, space: Space, k: int) -> None:
        size = len(space.vectors)
        self.space = space
        self.k = k
        self.changed = np.zeros(size, bool)
        """Set for a task when its neighbours change. The owner may clear it."""
        self._keys: Keys = np.zeros((size, k), np.uint64)  # each row ascends
        self._floor = np.full(size, -np.inf, space.vectors.dtype)  # no product below it can enter
        self._offered = np.zeros(size, bool)
        self._number_bits = max(size.bit_length(), 9)
        self._owners = (np.arange(size) if space.among != "other" else space.env_index).astype(np.int32)
        self._envs = space.env_index.astype(np.int32)

    def include(self, is_candidate: NDArray[np.bool_]) -> None:
        """Offer every task the candidates in this mask that are new since the last call."""
        new = np.flatnonzero(is_candidate & ~self._offered)
        self._offered[new] = True
        if self.k and len(new):
            for tasks, candidates in pairings(self.space, new, self.k):
                for start in range(0, len(candidates), CANDIDATES_AT_ONCE):
                    self._offer(tasks, candidates[start : start + CANDIDATES_AT_ONCE])

    def neighbors(self, tasks: Ints | slice = slice(None)) -> tuple[Ints, Reals]:
        """Numbers and similarities, most similar first. Empty places hold -1 and 0."""
        keys = self._keys[tasks, ::-1]
        numbers = (keys & ((1 << self._number_bits) - 1)).view(np.int64) - 1
        return numbers, _similarity(keys)

    def keep_in(self, store: MutableMapping[str, NDArray[Any]], name: str) -> None:
        """Keep the state in `store` from now on, and carry on from what it holds, if that is of the same space."""
        identity = np.array([self.space.checksum(), self.k])
        if self.k and np.array_equal(store.get(f"{name}_identity", []), identity):
            self._keys, self._offered = store[f"{name}_keys"], store[f"{name}_offered"]
            self._note_change(slice(None))
        store.update({f"{name}_identity": identity, f"{name}_keys": self._keys, f"{name}_offered": self._offered})

    def _offer(self, tasks: Ints, candidates: Ints) -> None:
        transposed = np.ascontiguousarray(self.space.vectors[candidates].T)
        links = None if self.space.links is None else self.space.links[:, candidates]
        for block in blocks(len(tasks), max(len(candidates), 32)):
            rows = tasks[block]
            is_run = rows[-1] - rows[0] == len(rows) - 1
            vectors = self.space.vectors[slice(rows[0], rows[-1] + 1) if is_run else rows]
            products = vectors @ transposed
            if links is not None:
                products[links[rows].nonzero()] = 1
            self._consider(rows, candidates, products)

    def _may_pair(self, rows: Ints, columns: Ints) -> NDArray[np.bool_]:
        allowed: NDArray[np.bool_] = self._owners[rows] != self._owners[columns]
        if self.space.among == "same":
            allowed &= self._envs[rows] == self._envs[columns]
        return allowed

    def _consider(self, rows: Ints, columns: Ints, products: Reals) -> None:
        hits = products >= self._floor[rows, None]
        if np.count_nonzero(hits) > hits.size // 32:
            hits &= self._may_pair(rows[:, None], columns)
        if np.count_nonzero(hits) > hits.size // 5:
            self._merge(rows, self._pack(rows[:, None], columns, products) * hits)
            return
        places = np.flatnonzero(hits)
        row_places, column_places = np.divmod(places, len(columns))
        tasks, others = rows[row_places], columns[column_places]
        keys = self._pack(tasks, others, products.ravel()[places])
        enters = self._may_pair(tasks, others) & (keys > self._keys[tasks, 0])
        if enters.any():
            self._merge(*_by_task(tasks[enters], keys[enters]))

    def _pack(self, tasks: Ints, others: Ints, products: Reals) -> Keys:
        keys = (np.clip(products, 0, 1) * _LEVELS + 0.5).astype(np.int32).astype(np.uint64)
        keys <<= _LOW_BITS
        precedence = self.space.tie_order(tasks, others).view(np.uint32) ^ 0x7FFFFFFF  # floats order as bits do
        keys |= (precedence >> (self._number_bits - 9)).astype(np.uint64) << self._number_bits
        keys |= (others + 1).astype(np.uint64)
        return keys

    def _merge(self, tasks: Ints, keys: Keys) -> None:
        enters = keys.max(axis=1) > self._keys[tasks, 0]
        tasks = tasks[enters]
        merged = np.concatenate([self._keys[tasks], keys[enters]], axis=1)
        merged.sort(axis=1)
        self._keys[tasks] = merged[:, -self.k :]
        self._note_change(tasks)

    def _note_change(self, tasks: Ints | slice) -> None:
        worst = _similarity(self._keys[tasks, 0])
        self._floor[tasks] = np.where(worst > 0, worst - 1 / _LEVELS, -np.inf)
        self.changed[tasks] = True


def nearest_of_all(space: Space, k: int) -> tuple[Ints, Reals]:
    """Every task's neighbours when the whole pool may be one."""
    nearest = Nearest(space, k)
    nearest.include(np.ones(len(space.vectors), bool))
    return nearest.neighbors()


def _similarity(keys: Keys) -> Reals:
    return (keys >> _LOW_BITS).view(np.int64) / _LEVELS


def _by_task(tasks: Ints, keys: Keys) -> tuple[Ints, Keys]:
    """From a list of pairs, in the order of their tasks, to one row per task, padded with zeros."""
    starts = np.flatnonzero(np.diff(tasks, prepend=-1))
    counts = np.diff(starts, append=len(tasks))
    table = np.zeros((len(starts), counts.max()), np.uint64)
    table[np.arange(len(starts)).repeat(counts), np.arange(len(tasks)) - starts.repeat(counts)] = keys
    return tasks[starts], table
