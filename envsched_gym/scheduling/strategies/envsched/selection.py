"""Filling a batch: coverage first, then exploitation."""

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Array, Bools, Floats
from envsched_gym.scheduling.strategies.caps import Cap, Room, recent_picks, relative_weights
from envsched_gym.scheduling.strategies.envsched.settings import EnvSchedSettings
from envsched_gym.scheduling.strategies.greedy import BENT, Greedy
from envsched_gym.scheduling.strategy import Run

PUBLISHED_CONSECUTIVE_CAP = 2


def open_room(run: Run, settings: EnvSchedSettings, batch_cap: Cap) -> Room:
    """An empty batch under the three caps."""
    caps = [batch_cap]
    if settings.window_steps and settings.window_cap != 0:
        limit = settings.window_cap or -(-batch_cap.left * settings.window_steps * 11 // 12)  # 11 of 3 × 4
        recent_envs = run.graph.env_index[recent_picks(run, settings.window_steps - 1)]
        left = limit - np.bincount(recent_envs, minlength=len(run.weights))
        caps.insert(0, Cap(left, explicit=settings.window_cap is not None))
    streak = PUBLISHED_CONSECUTIVE_CAP if settings.consecutive_cap is None else settings.consecutive_cap
    tasks, counts = np.unique(recent_picks(run, streak), return_counts=True)
    return Room(run, caps, tasks[counts >= streak].tolist(), settings.consecutive_cap is not None)


def cover(run: Run, room: Room, count: int, percentile: Floats, penalty: float) -> list[str]:
    """Serve the environments in turn, least picked first, each with one of its least picked tasks."""
    picks, weights = run.history.picks, relative_weights(run)
    greedy = Greedy(room, percentile, picks, penalty)
    covered, exposure = np.zeros(len(weights)), run.history.env_picks / weights
    reasons = []
    for _ in range(count):
        task = greedy.best(_least(exposure, among=_least(np.floor(covered / weights), among=room.open_envs())))
        covered[run.graph.env_index[task]] += 1
        why = "least tried in its environment" if picks[task] else "never tried"
        reasons.append(f"coverage: {why}{BENT * room.take(task)}")
    return reasons


def exploit(room: Room, count: int, priority: Floats, retired: Bools, penalty: float) -> list[str]:
    """Take the tasks of the highest priority. Retired ones are used before any cap bends."""
    greedy = Greedy(room, priority, retired, penalty)
    reasons = []
    for _ in range(count):
        task = greedy.best(room.open_envs())
        why = "retired, but no other task was available" if retired[task] else "high predicted variance"
        reasons.append(f"exploitation: {why}{BENT * room.take(task)}")
    return reasons


def _least(values: Array, among: Bools) -> Bools:
    is_least: Bools = among & (values == values[among].min())
    return is_least
