"""The default strategy, `envsched+`. docs/curriculum.md explains it and measures it."""

from envsched_gym.scheduling.strategies.plus.strategy import EnvSchedPlus

__all__ = ["EnvSchedPlus"]
