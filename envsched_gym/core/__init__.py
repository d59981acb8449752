"""The nouns."""

from envsched_gym.core.tasks import Call, Task, Verdict

__all__ = ["Call", "Task", "Verdict"]
