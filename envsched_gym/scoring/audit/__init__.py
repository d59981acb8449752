"""Attacking an environment's rewards before a model does, with variations of each reference solution."""

from envsched_gym.scoring.audit.report import Audit, Flaw, audit
from envsched_gym.scoring.audit.subject import Field, Replay, Subject

__all__ = ["Audit", "Field", "Flaw", "Replay", "Subject", "audit"]
