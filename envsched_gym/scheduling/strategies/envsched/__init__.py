"""EnvSched (arXiv 2610.37609): coverage, plus the tasks whose rewards are predicted to vary most."""

from envsched_gym.scheduling.strategies.envsched.strategy import EnvSched

__all__ = ["EnvSched"]
