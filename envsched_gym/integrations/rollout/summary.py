"""The totals of a run."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class MeanReward:
    scored: int = 0
    """Rollouts that have a reward."""
    mean_reward: float | None = None

    def count(self, reward: float) -> None:
        self.scored += 1
        mean = self.mean_reward or 0.0
        self.mean_reward = mean + (reward - mean) / self.scored


@dataclass(slots=True)
class Summary(MeanReward):
    """Of all that the run's folder holds, from before an interruption too."""

    groups: int = 0
    resumed_groups: int = 0
    """Those that were there at the start."""
    mixed_groups: int = 0
    """Those whose rewards differ, and which so give a gradient."""
    rollouts: int = 0
    unscored: int = 0
    truncated: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    last_problem: str | None = None
    """The verdict of the latest unscored rollout."""
    environments: dict[str, MeanReward] = field(default_factory=dict)

    def add(self, lines: list[dict[str, Any]]) -> None:
        """Count one group, given as its lines of the trajectories file."""
        self.groups += 1
        self.mixed_groups += any(line["advantage"] for line in lines)
        for line in lines:
            self.rollouts += 1
            self.truncated += line["truncated"]
            self.prompt_tokens += line["prompt_tokens"]
            self.completion_tokens += line["completion_tokens"]
            if line["scored"]:
                self.count(line["reward"])
                self.environments.setdefault(line["env"], MeanReward()).count(line["reward"])
            else:
                self.unscored += 1
                self.last_problem = line["verdict"]
