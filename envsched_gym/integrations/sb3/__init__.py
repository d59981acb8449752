"""Stable-Baselines3 under the curriculum."""

from envsched_gym.errors import import_extra

import_extra("sb3_contrib", "sb3")

from envsched_gym.integrations.sb3.monitoring import CurriculumLogger, evaluate  # noqa: E402
from envsched_gym.integrations.sb3.vec_env import CurriculumVecEnv  # noqa: E402

__all__ = ["CurriculumLogger", "CurriculumVecEnv", "evaluate"]
