"""What the Stable-Baselines3 adapter adds to our vector env, and how it compares with that library's own VecEnv.

All three take the same number of steps under a scheduler with groups of 1, and read the action masks before each.
Each figure is the best of three turns, in CPU time.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

import envsched_gym as eg
from benchmarks.measure import Row
from envsched_gym.integrations.sb3 import CurriculumVecEnv

SUITE = Path(__file__).parents[1] / "examples" / "trainers" / "suite.yaml"
SLOT_STEPS = 16_384


def microseconds_per_step(envs: Any, masks: Callable[[str], Any]) -> float:
    """With random valid actions, the choosing of which is not timed."""
    rng, seconds = np.random.default_rng(0), 0.0
    envs.reset()
    for _ in range(SLOT_STEPS // envs.num_envs):
        started = time.process_time()
        valid = masks("action_masks")
        seconds += time.process_time() - started
        actions = rng.integers(np.sum(valid, axis=1))
        started = time.process_time()
        envs.step(actions)
        seconds += time.process_time() - started
    envs.close()
    return seconds / SLOT_STEPS * 1e6


def one_turn(registry: eg.Registry, slots: int) -> list[float]:
    from stable_baselines3.common.vec_env import DummyVecEnv  # after our import, which names the missing extra

    adapter = CurriculumVecEnv(registry, slots, wrappers=[eg.NumericView])
    ours = eg.make_vec(registry, slots, wrappers=[eg.NumericView], autoreset_mode=AutoresetMode.SAME_STEP)
    scheduler = eg.Scheduler(registry)
    theirs = DummyVecEnv([lambda: eg.Curriculum(eg.NumericView(registry.make()), scheduler)] * slots)
    contenders = (adapter, adapter.env_method), (ours, ours.call), (theirs, theirs.env_method)
    return [microseconds_per_step(*each) for each in contenders]


def rows(large: bool) -> Iterator[Row]:
    registry = eg.Registry.load(SUITE)
    for slots in (16, 256, 2048)[: 2 + large]:
        with warnings.catch_warnings(action="ignore", category=eg.HealthWarning):
            adapter, ours, theirs = np.min([one_turn(registry, slots) for _ in range(3)], axis=0).tolist()
        name = f"Stable-Baselines3 VecEnv, numeric view, {slots:,} slots"
        yield Row(name, adapter, ours, "µs/step", "our vector env")
        yield Row(name, adapter, theirs, "µs/step", "DummyVecEnv of Curriculum")
