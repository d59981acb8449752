"""Watching a Stable-Baselines3 run: the curriculum's metrics, and rewards on held-out tasks."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from statistics import fmean
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

from envsched_gym.core import Task
from envsched_gym.envs import make_vec
from envsched_gym.registry import Registry


class CurriculumLogger(BaseCallback):
    """Records the scheduler's metrics under `curriculum/`, for TensorBoard and the model's other outputs."""

    def _on_step(self) -> bool:
        return True

    def _on_rollout_end(self) -> None:
        for name, value in self.training_env.unwrapped.scheduler.metrics().items():
            # The console cuts long names short, and then refuses two that look alike.
            self.logger.record(f"curriculum/{name}", value, exclude=("stdout", "log") if "/" in name else None)


def evaluate(
    model: BaseAlgorithm,
    registry: Registry,
    tasks: Iterable[str | Task],
    *,
    num_envs: int = 32,
    deterministic: bool = False,
    **settings: Any,
) -> dict[str, float]:
    """Each task's mean return over its scored episodes, one for each time that it is listed.

    No scheduler hears of them. `settings` are those of `eg.make_vec`, such as `wrappers`.
    """
    normalizer = model.get_vec_normalize_env()
    with closing(make_vec(registry, num_envs, tasks=tasks, **settings)) as envs:
        observations, _ = envs.reset()
        while not envs.done:
            masks = {"action_masks": np.stack(envs.call("action_masks"))} if isinstance(model, MaskablePPO) else {}
            seen = normalizer.normalize_obs(observations) if normalizer else observations
            observations, *_ = envs.step(model.predict(seen, deterministic=deterministic, **masks)[0])
        returns: dict[str, list[float]] = defaultdict(list)
        for group in envs.finished_groups():
            returns[group.task] += group.rewards[group.scored].tolist()
    return {task: fmean(each) for task, each in returns.items() if each}
