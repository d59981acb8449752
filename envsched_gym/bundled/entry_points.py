"""What `gym.make` and `gym.make_vec` call for the id of a bundled environment."""

from functools import cache
from typing import Any

import gymnasium as gym

from envsched_gym import envs
from envsched_gym.registry import Registry


def make(name: str, **options: Any) -> gym.Env[Any, Any]:
    return envs.make_env(_registry(name), name, **options)


def make_vec(name: str, **options: Any) -> envs.CurriculumVectorEnv:
    return envs.make_vec(_registry(name), **options)


@cache
def _registry(name: str) -> Registry:
    """With the suite's splits, unless those would leave nothing to draw from."""
    registry = Registry.bundled(name)
    return registry if any(task.split == "train" for task in registry.tasks) else Registry.load(name)
