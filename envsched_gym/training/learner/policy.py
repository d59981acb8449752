"""A log-linear policy on hashed features, evaluated for many decisions at once.

A feature is a word of the context crossed with a word of the option, within one aspect. The n
features of an aspect each have the value 1/√n, so that a wordy one does not drown the others.
"""

import numpy as np
from numpy.typing import NDArray

from envsched_gym.envs.numeric.menu import ASPECTS
from envsched_gym.scheduling.state.saved_arrays import Floats, Ints
from envsched_gym.training.learner.ragged import offsets, ranges, spans, view
from envsched_gym.training.learner.trie import DecisionTrie

FEATURES = 1 << 21
Weights = NDArray[np.float32]
"""`FEATURES` of them. Single precision halves the cache misses, which are most of the cost."""

DAMPING = 0.1
"""Keeps the first steps of a feature in proportion to its gradient."""
NEGLIGIBLE = 1e-3


class Menus:
    """The options of some nodes, end to end, with their features. It holds nothing of the trie."""

    def __init__(self, trie: DecisionTrie, nodes: Ints) -> None:
        first_edges, self.sizes = spans(trie.edge_bounds, nodes)
        self.starts = offsets(self.sizes)
        options = view(trie.edge_options)[ranges(first_edges, self.sizes)]
        contexts = view(trie.context_bags).reshape(-1, ASPECTS)[nodes].astype(np.int64) << 32
        crosses = contexts.repeat(self.sizes, axis=0) | view(trie.option_bags).reshape(-1, ASPECTS)[options]
        # Options have much in common, so each distinct pair of bags is crossed only once.
        distinct, self._crosses = np.unique(crosses.T.ravel(), return_inverse=True)
        self._features, self._counts = _cross(trie, distinct >> 32, distinct & 0xFFFFFFFF)
        self._gains = 1 / np.sqrt(np.maximum(self._counts, 1))

    def probabilities(self, weights: Weights) -> Floats:
        """The softmax of each menu."""
        totals = np.zeros(len(self._counts))
        filled = self._counts > 0
        totals[filled] = np.add.reduceat(weights.take(self._features), offsets(self._counts)[filled])
        scores = (totals * self._gains).take(self._crosses).reshape(ASPECTS, -1).sum(axis=0)
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts).repeat(self.sizes))
        chances: Floats = odds / np.add.reduceat(odds, self.starts).repeat(self.sizes)
        return chances

    def gradient(self, weights: Weights, credit: Floats) -> tuple[Ints, Floats]:
        """Of the sum of credit × log-probability over the options, as features (with repeats) and amounts."""
        expected = np.add.reduceat(credit, self.starts).repeat(self.sizes) * self.probabilities(weights)
        per_cross = np.bincount(self._crosses, np.tile(credit - expected, ASPECTS), len(self._counts))
        return self._features, (per_cross * self._gains).repeat(self._counts)


class Adagrad:
    """Gradient ascent on `weights`, in place, that touches only the features in the gradient."""

    def __init__(self, weights: Weights, rate: float, inertia: Floats) -> None:
        self.weights, self._rate = weights, rate
        self._squares = inertia + DAMPING
        self._sums = np.zeros(FEATURES)

    def step(self, features: Ints, amounts: Floats) -> None:
        matter = np.flatnonzero(np.abs(amounts) > NEGLIGIBLE)  # most are for options that are never taken
        features, amounts = features[matter], amounts[matter]
        np.add.at(self._sums, features, amounts)
        gradient = self._sums[features]  # a repeated feature gets the same update at each of its places
        self._sums[features] = 0
        squares = self._squares[features] = self._squares[features] + gradient**2
        self.weights[features] += self._rate * gradient / np.sqrt(squares)


def _cross(trie: DecisionTrie, contexts: Ints, options: Ints) -> tuple[Ints, Ints]:
    """The features of pairs of bags, end to end, and how many each pair has."""
    words = view(trie.words)
    left_starts, left_lengths = spans(trie.word_bounds, contexts)
    right_starts, right_lengths = spans(trie.word_bounds, options)
    left = words[ranges(left_starts, left_lengths)]
    right = words[ranges(right_starts, right_lengths)] >> 9  # other bits, so that the order counts
    repeats = left_lengths.repeat(right_lengths)
    features = left.take(ranges(offsets(left_lengths).repeat(right_lengths), repeats))
    features += right.repeat(repeats)
    return (features & (FEATURES - 1)).astype(np.int64), left_lengths * right_lengths
