"""Assembles the page: its data, its own script and style, and plotly's, all in one file."""

import os
from collections.abc import Iterable
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from string import Template
from typing import Any

import orjson

from envsched_gym.errors import UsageError, import_extra
from envsched_gym.report import breakdown, curves, tables, theme
from envsched_gym.report.runs import LoggedRun, load_runs
from envsched_gym.scheduling.persistence.event_file import EVENTS_FILE

Location = str | os.PathLike[str]


def write_report(runs: Location | Iterable[Location], out: Location | None = None) -> Path:
    """Write the page for these log folders, or folders of them, and return its path.

    `out` defaults to report.html in the first folder. A run may still be going on.
    """
    plotly = import_extra("plotly.offline", "report")
    paths = [Path(runs)] if isinstance(runs, str | os.PathLike) else list(map(Path, runs))
    if not paths:
        raise UsageError("Name at least one folder that holds a run log.")
    data = orjson.dumps(_page_data(load_runs(paths)), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    page = Template(_asset("page.html")).substitute(
        style=_asset("page.css"),
        script=_asset("tasks.js") + _asset("page.js"),
        plotly=plotly.get_plotlyjs(),
        data=data.replace("<", "\\u003c"),  # so that no prompt can close the script element
    )
    folder = paths[0].parent if paths[0].name == EVENTS_FILE else paths[0]
    target = folder / "report.html" if out is None else Path(out)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(page, encoding="utf-8")
    return target


def _page_data(runs: list[LoggedRun]) -> dict[str, Any]:
    runs = sorted(runs, key=_is_baseline)
    palette = cycle(theme.COLORS)
    colors = {run: next(palette) for run in runs}
    if len(runs) > 1 and _is_baseline(runs[-1]):
        colors[runs[-1]] = theme.BASELINE_COLOR
    texts: dict[str, int] = {}
    overlaid = (curves.evaluations, curves.pool_success, curves.training_reward, curves.flat_groups)
    return {
        "charts": {chart.__name__: chart(colors) for chart in (*overlaid, curves.calibration)},
        "runs": [_run_data(run, color, texts) for run, color in colors.items()],
        "texts": list(texts),
    }


def _run_data(run: LoggedRun, color: str, texts: dict[str, int]) -> dict[str, Any]:
    charts = (
        breakdown.env_share,
        breakdown.env_reward,
        breakdown.env_evaluation,
        breakdown.reasons,
        breakdown.env_graph,
    )
    return {
        "name": run.name,
        "color": color,
        "envs": {"all": len(run.envs), "shown": min(len(run.envs), breakdown.MOST_ENVS)},
        "summary": tables.summary(run),
        "findings": tables.findings(run),
        "charts": {chart.__name__: chart(run) for chart in charts},
        "tasks": tables.task_columns(run, texts),
    }


def _is_baseline(run: LoggedRun) -> bool:
    return bool(run.settings["strategy"]["name"] == "uniform")


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
