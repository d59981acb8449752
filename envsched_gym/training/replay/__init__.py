"""Comparing strategies on outcomes that were recorded from real models."""

from envsched_gym.training.replay.protocol import Replay, ReplayScore, replay
from envsched_gym.training.replay.recording import Recording, load_recording

__all__ = ["Recording", "Replay", "ReplayScore", "load_recording", "replay"]
