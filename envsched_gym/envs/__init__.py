"""A registry's tasks as Gymnasium envs: single, under a curriculum, and vectorised."""

from envsched_gym.envs.curriculum import Curriculum
from envsched_gym.envs.factory import make_env
from envsched_gym.envs.registration import register
from envsched_gym.envs.spaces import AnyAction, AnyText
from envsched_gym.envs.vector.env import CurriculumVectorEnv
from envsched_gym.envs.vector.make import make_vec

__all__ = [
    "AnyAction",
    "AnyText",
    "Curriculum",
    "CurriculumVectorEnv",
    "make_env",
    "make_vec",
    "register",
]
