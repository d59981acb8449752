"""Which task to roll out next. This layer knows ids and arrays, and nothing of SQL or Gymnasium."""

from envsched_gym.scheduling.history import History
from envsched_gym.scheduling.memory import Memory
from envsched_gym.scheduling.outcomes import Outcome
from envsched_gym.scheduling.picks import Pick
from envsched_gym.scheduling.scheduler import Scheduler
from envsched_gym.scheduling.step import Step
from envsched_gym.scheduling.strategies import STRATEGIES
from envsched_gym.scheduling.strategies.uniform import Uniform
from envsched_gym.scheduling.strategy import Plan, Prediction, Run, Strategy

__all__ = [
    "STRATEGIES",
    "History",
    "Memory",
    "Outcome",
    "Pick",
    "Plan",
    "Prediction",
    "Run",
    "Scheduler",
    "Step",
    "Strategy",
    "Uniform",
]
