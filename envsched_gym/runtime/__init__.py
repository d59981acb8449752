"""Playing declared environments: state, tools, tasks and verifiers."""

from envsched_gym.runtime.actions import Truncate
from envsched_gym.runtime.declared import DeclaredEnvironment
from envsched_gym.runtime.environment import Environment
from envsched_gym.runtime.episode import Episode, Step
from envsched_gym.runtime.external import ExternalEnvironment
from envsched_gym.runtime.judge import Judge
from envsched_gym.runtime.state import State
from envsched_gym.runtime.task import Call, Task, Verdict
from envsched_gym.runtime.task_table import TableEnvironment
from envsched_gym.runtime.tools import Result

__all__ = [
    "Call",
    "DeclaredEnvironment",
    "Environment",
    "Episode",
    "ExternalEnvironment",
    "Judge",
    "Result",
    "State",
    "Step",
    "TableEnvironment",
    "Task",
    "Truncate",
    "Verdict",
]
