"""The method's parameters, with their published defaults."""

from dataclasses import dataclass

from envsched_gym.scheduling.history import KEPT_BATCHES
from envsched_gym.scheduling.strategies.ranges import check_ranges, number, whole


@dataclass(kw_only=True)
class Settings:
    """Times are in steps. A cap that is None takes its published value, scaled to the pool and the batch."""

    coverage_ratio: float = number(0.5, most=1)

    half_life: float = number(8.0, least=0.01)
    recent_half_life: float = number(2.0)
    """Of the second prediction, which can only lower the first. 0 turns it off."""
    recent_strength: float = number(0.5, most=1)
    within_neighbors: int = whole(6, most=256)
    cross_neighbors: int = whole(12, most=256)
    within_weight: float = number(0.5, most=1)
    graph_shrinkage: float = number(2.0)
    own_shrinkage: float = number(2.0)

    exposure_scale: float = number(16.0, least=1e-6)
    similarity_penalty: float = number(0.08)
    env_cap: int | None = whole(None, least=1)
    cold_start_env_cap: int | None = whole(None, least=1)
    window_steps: int = whole(3, most=KEPT_BATCHES)
    window_cap: int | None = whole(None)
    """Picks per environment in `window_steps` batches. 0 for either turns the window off."""
    consecutive_cap: int | None = whole(None, most=KEPT_BATCHES)
    """A task rests after this many batches in a row, 2 by default. 0 turns that off."""

    progress_min_training: int = whole(96, least=1)
    progress_min_own: int = whole(3)
    progress_half_life: float = number(10.0, least=0.01)
    progress_neighbors: int = whole(12, most=256)
    progress_shrinkage: float = number(3.0)
    progress_env_weight: float = number(0.5, most=1)

    def __post_init__(self) -> None:
        check_ranges(self)
