"""Scheduled groups of rollouts by any model behind an OpenAI-compatible server. Needs the `openai` extra."""

from envsched_gym.integrations.rollout.api import play_groups, rollout
from envsched_gym.integrations.rollout.model import ServedModel, ServerError
from envsched_gym.integrations.rollout.summary import Summary
from envsched_gym.integrations.rollout.trajectory import Trajectory

__all__ = ["ServedModel", "ServerError", "Summary", "Trajectory", "play_groups", "rollout"]
