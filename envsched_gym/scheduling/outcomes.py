"""Rewards as callers report them, checked and scaled before anything learns from them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

from envsched_gym.core import Outcome
from envsched_gym.errors import UsageError

Rewards = Iterable[SupportsFloat | Outcome | None]


class ScaledRewards(NamedTuple):
    """One pick's scored rollouts, scaled to 0..1."""

    rewards: list[float]
    verified: list[bool]
    unscored: int = 0
    guessed: str | None = None


def read_report(task: str, rewards: Rewards, bounds: tuple[float, float]) -> ScaledRewards:
    """Raises `UsageError` unless every entry is None, or a finite number or `Outcome` within `bounds`."""
    low, high = bounds
    scaled, verified, unscored, guessed = [], [], 0, None
    for entry in _entries(task, rewards):
        if entry is None:
            unscored += 1
            continue
        reached = True
        if isinstance(entry, Outcome):
            if not isinstance(entry.verified, bool | np.bool_):
                raise UsageError(f"Task {task!r}: verified must be True or False, not {entry.verified!r}.")
            reached, guessed = bool(entry.verified), guessed or entry.guessed
            entry = entry.reward
        reward = entry if type(entry) is float else _number(task, entry)
        if not low <= reward <= high:
            reward = _onto_bound(task, reward, low, high)
        scaled.append((reward - low) / (high - low))
        verified.append(reached)
    if scaled and is_flat(min(scaled), max(scaled)):
        scaled = scaled[:1] * len(scaled)
    evidence = str(guessed)[:2000].encode(errors="replace").decode() if guessed else None  # it may not be Unicode
    return ScaledRewards(scaled, verified, unscored, evidence)


def is_flat(lowest: float, highest: float) -> bool:
    """Whether two rewards differ only by rounding, as 0.1 + 0.2 and 0.3 do."""
    return math.isclose(lowest, highest, rel_tol=1e-12, abs_tol=1e-12)


def _entries(task: str, rewards: Any) -> Iterable[Any]:
    entries = rewards.tolist() if hasattr(rewards, "tolist") else rewards  # arrays and tensors
    if type(entries) is list or (isinstance(entries, Iterable) and not isinstance(entries, str | bytes | Mapping)):
        return entries
    raise UsageError(
        f"Task {task!r}: expected a list with one reward per rollout, such as [1.0, 0.0], not {rewards!r}."
    )


def _number(task: str, entry: Any) -> float:
    try:
        return float(entry + 0)  # the sum refuses text, which float() would parse
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"Task {task!r}: a reward must be a number, an Outcome or None, not {entry!r}.") from None


def _onto_bound(task: str, reward: float, low: float, high: float) -> float:
    """Forgive single-precision rounding, as in a sum of partial credits, and refuse the rest."""
    if not np.isfinite(reward):
        raise UsageError(f"Task {task!r}: the reward {reward} is not finite. Report None if it is unscored.")
    nearest = min(max(reward, low), high)
    if abs(reward - nearest) > 2e-7 * (high - low):
        raise UsageError(
            f"Task {task!r}: the reward {reward} is outside the reward_range {low:g} to {high:g}. "
            "Declare the real range, in the environment or as Scheduler(reward_range=...)."
        )
    return nearest
