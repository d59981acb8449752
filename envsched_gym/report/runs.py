"""Finds run logs, and reads each into columns."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from envsched_gym.errors import UsageError
from envsched_gym.scheduling.monitoring.health import blocking
from envsched_gym.scheduling.monitoring.metrics import kind_of
from envsched_gym.scheduling.persistence.event_file import EVENTS_FILE, POOL_FILE, Event, read_events
from envsched_gym.scheduling.state.saved_arrays import Array
from envsched_gym.scheduling.state.step import ScoredGroup, Step

GROUP = np.dtype(
    [("task", int), ("env", int), ("kind", int), ("rollouts", int)]
    + [(name, float) for name in ("predicted_variance", "mean", "variance")]
)


@dataclass(slots=True)
class TaskRow:
    id: str
    env: int
    prompt: str = ""
    picks: int = 0
    reason: str = ""
    predicted_mean: float | None = None


class LoggedRun:
    """Everything that the page shows of one run. Its clock is the number of rollouts spent."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        pool = _read_pool(folder / POOL_FILE)
        self.envs: dict[str, int] = {env: number for number, env in enumerate(pool["envs"])}
        self.links: list[tuple[int, int, float]] = pool["links"]
        self.tasks = list(map(TaskRow, pool["ids"], pool["env_index"], pool["prompts"]))
        self.kinds: dict[str, int] = {}
        self.settings: dict[str, Any] = {}
        self.rollouts = 0
        self.evaluations: dict[str, list[tuple[int, float]]] = {}
        self.env_evaluations: dict[str, tuple[float, float]] = {}
        """By environment, the first and the last success in the first curve that has it."""
        self.estimates: list[tuple[int, float]] = []
        self.symptoms: list[dict[str, Any]] = []
        self.blocks: dict[str, dict[str, Any]] = {}

        self._numbers = {task.id: number for number, task in enumerate(self.tasks)}
        self._evaluation_of: dict[str, str] = {}
        self._open: dict[int, Event] = {}
        self._rows: list[tuple[Any, ...]] = []
        self._scored: list[ScoredGroup] = []
        for event in read_events(folder):
            self._take(event)
        self.groups: Array = np.array(self._rows, GROUP)
        if self._scored:
            results = Step.of(0, self._scored)
            self.groups["mean"], self.groups["variance"] = results.mean, results.variance
        del self._rows, self._scored

    def _take(self, event: Event) -> None:
        match event["event"]:
            case "pick":
                self._open[event["id"]] = event
                task = self.tasks[self._number(event["task"], event["env"])]
                task.picks += 1
                task.reason, task.predicted_mean = event["reason"], event["predicted_mean"]
            case "report":
                self._add_group(event, self._open.pop(event["id"], {}))
            case "cancel":
                self._open.pop(event["id"], None)
            case "record":
                for group in event["groups"]:
                    self.tasks[self._number(group["task"])].picks += 1
                    self._add_group(group, {})
            case "evaluation":
                self._add_evaluation(event)
            case "estimate":
                self.estimates.append((self.rollouts, event["pool_success"]))
            case "health":
                self.symptoms = event["findings"]
            case "block":
                finding = blocking(event["task"], event["kind"], event["evidence"])
                self.blocks[event["task"]] = {"kind": finding.kind, "message": finding.message}
            case "unblock":
                self.blocks.pop(event["task"], None)
            case "start":
                self.settings = event["settings"]

    def _add_group(self, group: Event, pick: Event) -> None:
        rewards = group["rewards"]
        self.rollouts += len(rewards) + group.get("unscored", 0)
        if rewards:
            task = self._number(group["task"])
            kind = self.kinds.setdefault(kind_of(pick.get("reason", "picked elsewhere")), len(self.kinds))
            predicted = pick.get("predicted_variance", np.nan)
            self._rows.append((task, self.tasks[task].env, kind, self.rollouts, predicted, 0, 0))
            self._scored.append(ScoredGroup(task, rewards, [True] * len(rewards)))

    def _add_evaluation(self, event: Event) -> None:
        self.evaluations.setdefault(event["name"], []).append((self.rollouts, event["success"]))
        for env, success in event["by_env"].items():
            if self._evaluation_of.setdefault(env, event["name"]) == event["name"]:
                self.env_evaluations[env] = self.env_evaluations.get(env, [success])[0], success

    def _number(self, task: str, env: str = "(left the pool)") -> int:
        if task not in self._numbers:
            self._numbers[task] = len(self.tasks)
            self.tasks.append(TaskRow(task, self.envs.setdefault(env, len(self.envs))))
        return self._numbers[task]


def load_runs(paths: Iterable[Path]) -> list[LoggedRun]:
    """The runs in or below these folders, each named by the part of its path that tells it apart."""
    folders = list(dict.fromkeys(folder.resolve() for path in paths for folder in _run_folders(path)))
    root = Path(os.path.commonpath([folder.parent for folder in folders]))
    return [LoggedRun(folder.relative_to(root).as_posix(), folder) for folder in folders]


def _run_folders(path: Path) -> list[Path]:
    logs = [path] if path.name == EVENTS_FILE else sorted(path.rglob(EVENTS_FILE))
    if folders := [log.parent for log in logs if log.is_file() and log.stat().st_size]:
        return folders
    raise UsageError(f"There is no run log in or below {path}. A scheduler writes one when it is given log_dir=.")


def _read_pool(path: Path) -> dict[str, Any]:
    """Without this file there are no prompts and no graph, but the log alone still gives the rest."""
    if not path.exists():
        return {"ids": [], "envs": [], "env_index": [], "prompts": [], "links": []}
    try:
        return dict(orjson.loads(path.read_bytes()))
    except orjson.JSONDecodeError as error:
        raise UsageError(f"{path} is damaged ({error}). Delete it to get a report without prompts.") from None
