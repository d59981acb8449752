"""Declare tool-use environments in YAML, and spend RL rollouts on the tasks that teach."""

import importlib
from typing import TYPE_CHECKING, Any

from envsched_gym.errors import EnvSchedError, SpecError, ToolError, UsageError
from envsched_gym.ids import register_bundled

if TYPE_CHECKING:
    from envsched_gym.envs import Curriculum, Transcript, make_vec
    from envsched_gym.envs.numeric import NumericView
    from envsched_gym.graph import TaskGraph
    from envsched_gym.registry import Registry
    from envsched_gym.runtime import Judge, State, Task, Truncate, Verdict
    from envsched_gym.scheduling import (
        Basic,
        CheckpointError,
        EnvSched,
        EnvSchedPlus,
        HealthWarning,
        Outcome,
        Pick,
        Plan,
        RolloutGroup,
        Scheduler,
        Strategy,
        Uniform,
    )

__all__ = [
    "Basic",
    "CheckpointError",
    "Curriculum",
    "EnvSched",
    "EnvSchedError",
    "EnvSchedPlus",
    "HealthWarning",
    "Judge",
    "NumericView",
    "Outcome",
    "Pick",
    "Plan",
    "Registry",
    "RolloutGroup",
    "Scheduler",
    "SpecError",
    "State",
    "Strategy",
    "Task",
    "TaskGraph",
    "ToolError",
    "Transcript",
    "Truncate",
    "Uniform",
    "UsageError",
    "Verdict",
    "make_vec",
]

_HOMES = ("graph", "scheduling", "runtime", "registry", "envs", "envs.numeric")  # the lightest first


def __getattr__(name: str) -> Any:
    """Import a name on first use, so that importing the package costs little more than Gymnasium."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := importlib.import_module(f"{__name__}.{home}"), name):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


register_bundled()
