"""A folder with a task table and the rewards of recorded attempts."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from envsched_gym.checks import Bounds, checked
from envsched_gym.errors import UsageError, suggest
from envsched_gym.graph import TaskGraph
from envsched_gym.registry import Registry
from envsched_gym.scheduling.outcomes import read_report
from envsched_gym.spec.files.records import SUFFIXES, read_records
from envsched_gym.spec.files.source import Where, brief
from envsched_gym.spec.values import as_text, coerce

_COLUMNS = ("env", "task", "rewards", "reward")
_REWARDS = {"type": "array", "items": {"type": "number"}}


@dataclass(frozen=True)
class Recording:
    graph: TaskGraph
    attempts: list[list[float]]
    """For each task of the graph, all its rewards, scaled to 0..1."""


def load_recording(folder: str | PathLike[str], reward_range: tuple[float, float] | None = None) -> Recording:
    """Read a folder's training tasks and its `outcomes` file, pooling each task's rows.

    A row has `env`, `task`, and a list of `rewards` or one `reward`. A null reward was unscored, and is passed over.
    """
    checked("The reward range", reward_range, Bounds | None)
    outcomes = _outcomes_file(Path(folder))
    registry = Registry.load(folder)
    attempts: dict[str, list[float]] = {task.id: [] for task in registry.tasks}
    for where, record in read_records(outcomes, _COLUMNS):
        env, name = (_name(record, column, where) for column in ("env", "task"))
        if (task := f"{env}/{name}") not in attempts:
            raise where.error(f"The task table has no task {task!r}. {suggest(task, attempts)}")
        bounds = reward_range or registry.environments[env].reward_range or (0.0, 1.0)
        try:
            attempts[task] += read_report(task, _rewards(record, where), bounds).rewards
        except UsageError as error:
            raise where.error(f"{error} (The command takes --reward-range LOW HIGH.)") from None
    graph = registry.task_graph()
    return Recording(graph, [attempts[task] for task in graph.ids])


def _outcomes_file(folder: Path) -> Path:
    found = [path for suffix in SUFFIXES if (path := folder / f"outcomes{suffix}").is_file()]
    if len(found) != 1:
        raise UsageError(
            f"{folder} must be a folder with a task table, such as tasks.jsonl, and one file of outcomes, "
            f"such as outcomes.jsonl or outcomes.csv. It has {len(found)} files of outcomes."
        )
    return found[0]


def _name(record: dict[str, Any], column: str, where: Where) -> str:
    if record.get(column) is None:
        raise where.error(f"This outcome has no {column!r}. Its columns are {brief(list(record))}.")
    return as_text(record[column]).strip()


def _rewards(record: dict[str, Any], where: Where) -> list[Any]:
    if ("rewards" in record) == ("reward" in record):
        raise where.error(f"An outcome needs either 'rewards' or 'reward'. Its columns are {brief(list(record))}.")
    given = coerce(record.get("rewards", record.get("reward")), _REWARDS)
    return given if isinstance(given, list) else [coerce(given, {"type": "number"})]
