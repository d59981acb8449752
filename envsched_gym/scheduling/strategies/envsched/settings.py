"""The method's parameters, with their published defaults."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from envsched_gym.checks import Amount, Count, Proportion, Whole, check_fields
from envsched_gym.scheduling.state.running_stats import KEPT_BATCHES


@dataclass(kw_only=True)
class EnvSchedSettings:
    """Times are in steps. A cap that is None takes its published value, scaled to the pool and the batch."""

    coverage_ratio: Proportion = 0.5

    half_life: Annotated[Amount, Field(ge=0.01)] = 8.0
    recent_half_life: Amount = 2.0
    """Of the second prediction, which can only lower the first. 0 turns it off."""
    recent_strength: Proportion = 0.5
    within_neighbors: Annotated[Whole, Field(le=256)] = 6
    cross_neighbors: Annotated[Whole, Field(le=256)] = 12
    within_weight: Proportion = 0.5
    graph_shrinkage: Amount = 2.0
    own_shrinkage: Amount = 2.0

    exposure_scale: Annotated[Amount, Field(ge=1e-6)] = 16.0
    similarity_penalty: Amount = 0.08
    env_cap: Count | None = None
    cold_start_env_cap: Count | None = None
    window_steps: Annotated[Whole, Field(le=KEPT_BATCHES)] = 3
    window_cap: Whole | None = None
    """Picks per environment in `window_steps` batches. 0 for either turns the window off."""
    consecutive_cap: Annotated[Whole, Field(le=KEPT_BATCHES)] | None = None
    """A task rests after this many batches in a row, 2 by default. 0 turns that off."""

    progress_min_training: Count = 96
    progress_min_own: Whole = 3
    progress_half_life: Annotated[Amount, Field(ge=0.01)] = 10.0
    progress_neighbors: Annotated[Whole, Field(le=256)] = 12
    progress_shrinkage: Amount = 3.0
    progress_env_weight: Proportion = 0.5

    def __post_init__(self) -> None:
        check_fields(self, EnvSchedSettings)
