"""The built-in strategies, by name. Each is a dataclass, whose fields are saved with a checkpoint."""

from envsched_gym.scheduling.strategies.basic import Basic
from envsched_gym.scheduling.strategies.envsched import EnvSched
from envsched_gym.scheduling.strategies.plus import EnvSchedPlus
from envsched_gym.scheduling.strategies.uniform import Uniform
from envsched_gym.scheduling.strategy import Strategy

STRATEGIES: dict[str, type[Strategy]] = {
    "uniform": Uniform,
    "basic": Basic,
    "envsched": EnvSched,
    "envsched+": EnvSchedPlus,
}
DEFAULT_STRATEGY = "envsched+"
