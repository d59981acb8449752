"""The picks that are guaranteed, whatever the rewards say."""

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Ints
from envsched_gym.scheduling.strategy import Run

GOLDEN = (5**0.5 - 1) / 2


def cover(run: Run, size: int, ratio: float) -> tuple[Ints, Ints]:
    """The places in the next plan that go to coverage, and their tasks.

    A pick's number in the run alone decides whether it is coverage, and for which environment. So the
    shares hold over any stretch of picks, however many are asked for at once, and if a plan is dropped.
    Multiples of the golden ratio spread the turns evenly, in proportion to allowed tasks times weight.
    """
    issued = int(run.history.env_picks.sum())
    turns = np.ceil(np.arange(issued, issued + size + 1) * ratio)
    places = np.flatnonzero(turns[1:] > turns[:-1])
    sizes = np.bincount(run.graph.env_index, run.allowed)
    bounds = np.cumsum(sizes * run.weights)
    envs = bounds.searchsorted(turns[places] * GOLDEN % 1 * bounds[-1], side="right")
    tasks = np.full(len(places), -1)
    for env in np.unique(envs).tolist():
        own = np.flatnonzero(envs == env)[: int(sizes[env])]
        tasks[own] = _least_tried(run, run.graph.env_members[env], len(own))
    return places[tasks >= 0], tasks[tasks >= 0]


def _least_tried(run: Run, members: Ints, count: int) -> Ints:
    members = members[run.allowed[members]]
    recency = (run.history.last_step[members] + 1 + run.rng.random(len(members))) / (run.history.step + 2)
    return members[np.argpartition(run.history.picks[members] + recency, count - 1)[:count]]
