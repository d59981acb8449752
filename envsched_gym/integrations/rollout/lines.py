"""The trajectories file: a JSON object per rollout, with each group's lines together."""

import os
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import orjson

from envsched_gym.errors import UsageError
from envsched_gym.integrations.rollout.trajectory import Trajectory
from envsched_gym.scheduling import RolloutGroup

Line = dict[str, Any]

_PLAYED = [field.name for field in fields(Trajectory)]
_KEYS = {"group", "index", "group_size", "task", "env", "model", "scored", "advantage", *_PLAYED}


def lines_of(group: RolloutGroup[Trajectory], model: str) -> list[Line]:
    pick, size = group.pick, len(group.episodes)
    return [
        {"group": pick.id, "index": index, "group_size": size, "task": pick.task, "env": pick.env}
        | {"reason": pick.reason, "model": model, "scored": trajectory.reward is not None, "advantage": advantage}
        | {name: getattr(trajectory, name) for name in _PLAYED}
        for index, (trajectory, advantage) in enumerate(zip(group.episodes, group.advantages.tolist(), strict=True))
    ]


def append(path: Path, lines: list[Line]) -> None:
    """They are on disk when this returns."""
    with path.open("ab") as file:
        file.write(b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in lines))
        file.flush()
        os.fsync(file.fileno())


def recover(path: Path) -> Iterator[list[Line]]:
    """Each whole group. After the last, cut off the group that a dying process left half written, if there is one."""
    group: list[Line] = []
    whole = 0
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            if not text.endswith(b"\n"):
                break
            line = _read_line(text)
            if not line or line["index"] != len(group) or (group and line["group"] != group[0]["group"]):
                raise UsageError(
                    f"{path}:{number}: this line is damaged or out of place, so the run cannot resume. "
                    "Remove its group's lines, or choose another folder."
                )
            group.append(line)
            if len(group) == line["group_size"]:
                yield group
                group, whole = [], file.tell()
    os.truncate(path, whole)


def _read_line(text: bytes) -> Line | None:
    try:
        line = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    return line if isinstance(line, dict) and line.keys() >= _KEYS else None
