"""The page's tables: a summary line per run, its findings, and its tasks."""

from collections import Counter
from typing import Any

import numpy as np

from envsched_gym.report.runs import LoggedRun

LATEST_GROUPS = 16
MOST_BLOCKS = 20


def summary(run: LoggedRun) -> dict[str, Any]:
    points = next(iter(run.evaluations.values()), [])
    return {
        "strategy": run.settings["strategy"]["name"].removeprefix("class "),
        "rollouts": run.rollouts,
        "before": points[0][1] if len(points) > 1 else None,
        "after": points[-1][1] if points else None,
        "pool": run.estimates[-1][1] if run.estimates else None,
        "flat": (run.groups["variance"] == 0).mean() if len(run.groups) else None,
        "tried": len(np.unique(run.groups["task"])),
        "tasks": len(run.tasks),
    }


def findings(run: LoggedRun) -> list[dict[str, str]]:
    """As of the end of the log. Blocks are listed one by one while there are few."""
    blocks = list(run.blocks.values())
    rest = Counter(block["kind"] for block in blocks[MOST_BLOCKS:])
    return [
        *({"kind": each["kind"], "message": each["message"]} for each in run.symptoms),
        *blocks[:MOST_BLOCKS],
        *({"kind": kind, "message": f"{n:,} more. Search the tasks for “{kind}”."} for kind, n in rest.items()),
    ]


def task_columns(run: LoggedRun, texts: dict[str, int]) -> dict[str, Any]:
    """One list per column. Strings become numbers in `texts`, which runs share, so each is stored once."""

    def stored(strings: Any) -> list[int]:
        return [texts.setdefault(string, len(texts)) for string in strings]

    latest: list[list[int]] = [[] for _ in run.tasks]
    for task, mean in zip(run.groups["task"].tolist(), run.groups["mean"].tolist(), strict=True):
        latest[task].append(round(100 * mean))
    counts = np.bincount(run.groups["task"], minlength=len(run.tasks))
    mixed = np.bincount(run.groups["task"], run.groups["variance"] > 0, len(run.tasks))
    flags = {task: each["kind"] for each in run.symptoms if each["kind"] == "stuck" for task in each["tasks"]}
    flags |= {task: block["kind"] for task, block in run.blocks.items()}
    envs = list(run.envs)
    return {
        "id": stored(task.id for task in run.tasks),
        "env": stored(envs[task.env] for task in run.tasks),
        "prompt": stored(task.prompt for task in run.tasks),
        "reason": stored(run.blocks.get(task.id, {}).get("message", task.reason) for task in run.tasks),
        "flag": stored(flags.get(task.id, "") for task in run.tasks),
        "picks": [task.picks for task in run.tasks],
        "latest": [means[-LATEST_GROUPS:] for means in latest],
        "mixed": (mixed / np.where(counts, counts, np.nan)).round(2),
        "predicted": np.array([task.predicted_mean for task in run.tasks], float).round(2),
    }
