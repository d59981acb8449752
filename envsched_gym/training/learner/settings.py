"""What a training run is made of: a regime, which is the same for all strategies, and a contender."""

from dataclasses import dataclass

from envsched_gym.errors import UsageError
from envsched_gym.scheduling.dispatcher import GroupSize
from envsched_gym.scheduling.pool import StrategyChoice, whole_number


@dataclass(frozen=True)
class Regime:
    imitation: float = 1.0
    """Solutions to imitate before RL, per training template. They are spread evenly over the templates."""
    learning_rate: float = 0.63
    rollouts: int | None = None
    """The budget. By default 20 per training task, and at least 2,048."""
    group_size: int = 8
    noisy: float = 0.0
    """The share of training tasks whose reward is a coin toss. Held-out tasks are always scored truly."""
    environments: int | None = None
    """Train on only this many environments, chosen by the seed."""

    def __post_init__(self) -> None:
        for name in "rollouts", "group_size", "environments":
            if (value := getattr(self, name)) is not None:
                whole_number(name, value, least=1)
        for name, most in ("imitation", 1000), ("learning_rate", 100), ("noisy", 1):
            if not 0 <= (value := getattr(self, name)) <= most:
                raise UsageError(f"{name} must be from 0 to {most}, not {value!r}.")

    def budget(self, tasks: int) -> int:
        return self.rollouts or max(2048, 20 * tasks)


@dataclass(frozen=True)
class Contender:
    """A way to spend rollouts."""

    strategy: StrategyChoice | None = None
    """By default the scheduler's."""
    group_size: GroupSize | None = None
    """By default the regime's. Whatever it is, an update takes about the same number of rollouts."""
    discard_flat: bool = False
    """As in DAPO: roll out more groups until a whole batch is mixed. All are charged."""
