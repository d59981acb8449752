"""Declared environments as masked discrete choices among the values that an agent has seen."""

from envsched_gym.envs.numeric.draft import Draft
from envsched_gym.envs.numeric.reference import Demonstration, Survey, first_draft, survey
from envsched_gym.envs.numeric.view import NumericView

__all__ = ["Demonstration", "Draft", "NumericView", "Survey", "first_draft", "survey"]
