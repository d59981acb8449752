"""Scheduled groups of rollouts by any model behind an OpenAI-compatible server. Needs the `openai` extra."""

from envsched_gym.chat.endpoint import ServerError
from envsched_gym.integrations.rollout.api import play_groups, rollout
from envsched_gym.integrations.rollout.model import ServedModel
from envsched_gym.integrations.rollout.summary import Summary

__all__ = ["ServedModel", "ServerError", "Summary", "play_groups", "rollout"]
