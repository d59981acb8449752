"""What the scheduler believes about one task, and why."""

from dataclasses import dataclass
from typing import Any

from envsched_gym.scheduling.state.engine import Engine


@dataclass(frozen=True, slots=True)
class Explanation:
    task: str
    env: str
    picks: int
    pending: int
    groups: int
    history: list[list[float]]
    predicted_mean: float
    predicted_variance: float
    blocked: str | None
    """The reason or the evidence, if the task is blocked."""
    neighbors: list[dict[str, Any]]
    """The tasks that lent their evidence: each has "task", "relation", "similarity" and "weight"."""
    details: dict[str, Any]
    """The strategy's own terms."""

    def __str__(self) -> str:
        means = " ".join(f"{sum(group) / len(group):.2f}" for group in self.history)
        lines = [
            f"{self.task} (in {self.env})",
            f"  {self.picks} picks, {self.pending} pending, {self.groups} groups",
            f"  latest group means: {means or 'none'}",
            f"  predicted mean {self.predicted_mean:.3f}, variance {self.predicted_variance:.3f}",
        ]
        if self.blocked is not None:
            lines.append(f"  blocked: {self.blocked}")
        lines += [f"  {name}: {_short(value)}" for name, value in self.details.items()]
        lines.append("  evidence lent by:" if self.neighbors else "  no neighbour lent evidence")
        for neighbor in self.neighbors:
            facts = ", ".join(f"{name} {_short(value)}" for name, value in neighbor.items() if name != "task")
            lines.append(f"    {neighbor['task']}: {facts}")
        return "\n".join(lines)


def explain(engine: Engine, task: int) -> Explanation:
    name, history, prediction = engine.pool.ids[task], engine.history, engine.strategy.predict()
    details = {key: values[task].tolist() for key, values in prediction.details.items()}
    details |= engine.strategy.explain(task)
    return Explanation(
        task=name,
        env=engine.pool.env(task),
        picks=int(history.picks[task]),
        pending=int(history.pending[task]),
        groups=int(history.groups[task]),
        history=engine.recent.latest(task),
        predicted_mean=float(prediction.mean[task]),
        predicted_variance=float(prediction.variance[task]),
        blocked=engine.blocked[name][1] if name in engine.blocked else None,
        neighbors=details.pop("neighbors", []),
        details=details,
    )


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
