"""What a training run is made of: a regime, which is the same for all strategies, and a contender."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from envsched_gym.checks import Amount, Count, Proportion, check_fields
from envsched_gym.scheduling.dispatcher import GroupSize
from envsched_gym.scheduling.state.pool import StrategyChoice


@dataclass(frozen=True)
class Regime:
    imitation: Annotated[Amount, Field(le=1000)] = 1.0
    """Solutions to imitate before RL, per training template. They are spread evenly over the templates."""
    learning_rate: Annotated[Amount, Field(le=100)] = 0.63
    rollouts: Count | None = None
    """The budget. By default 20 per training task, and at least 2,048."""
    group_size: Count = 8
    noisy: Proportion = 0.0
    """The share of training tasks whose reward is a coin toss. Held-out tasks are always scored truly."""
    environments: Count | None = None
    """Train on only this many environments, chosen by the seed."""

    def __post_init__(self) -> None:
        check_fields(self, Regime)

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
