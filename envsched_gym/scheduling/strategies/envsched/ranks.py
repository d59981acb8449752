"""Ranks over the whole pool."""

import numpy as np

from envsched_gym.scheduling.memory import Floats, Ints


def percentiles(values: Floats) -> Floats:
    """(rank − ½) / N, with ties averaged."""
    return _half_ranks(values)[0] / (2 * len(values)) if len(values) > 1 else np.ones(1)


def rank_ensemble(direct: Floats, factored: Floats) -> Floats:
    """Blend two estimates' percentiles, 65 to 35, and read the blend back as a quantile of `direct`."""
    size = len(direct)
    ranks, ascending = _half_ranks(direct)
    blend = 13 * ranks + 7 * _half_ranks(factored)[0]  # in whole numbers, so that equal blends stay equal
    position = blend * ((size - 1) / (40 * size))
    below = position.astype(np.int64)
    quantiles: Floats = ascending[below] + (position - below) * np.diff(ascending, append=0)[below]
    return quantiles


def _half_ranks(values: Floats) -> tuple[Ints, Floats]:
    """2 × rank − 1 for each value, and the values in ascending order."""
    order = np.argsort(values)
    ascending = values[order]
    bounds = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1], [True]]))
    ranks = np.empty(len(values), np.int64)
    ranks[order] = (bounds[:-1] + bounds[1:]).repeat(np.diff(bounds))
    return ranks, ascending
