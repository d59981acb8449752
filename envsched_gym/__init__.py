"""Declare tool-use environments in YAML, and spend RL rollouts on the tasks that teach."""

import importlib
from typing import TYPE_CHECKING, Any

from envsched_gym.errors import EnvSchedError, SpecError, ToolError, UsageError

if TYPE_CHECKING:
    pass

# Each name is imported on first use, so that importing the package costs little more than Gymnasium.
_HOMES = {
    "Basic": "scheduling",
    "Curriculum": "envs",
    "EnvSched": "scheduling",
    "EnvSchedPlus": "scheduling",
    "Judge": "runtime",
    "NumericView": "envs.numeric",
    "Outcome": "scheduling",
    "Pick": "scheduling",
    "Registry": "registry",
    "Scheduler": "scheduling",
    "State": "runtime",
    "Strategy": "scheduling",
    "Task": "runtime",
    "TaskGraph": "graph",
    "Truncate": "runtime",
    "Uniform": "scheduling",
    "Verdict": "runtime",
    "make_vec": "envs",
}

__all__ = ["EnvSchedError", "SpecError", "ToolError", "UsageError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
