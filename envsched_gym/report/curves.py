"""The charts on which several runs are overlaid."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from envsched_gym.report import theme
from envsched_gym.report.runs import LoggedRun
from envsched_gym.report.theme import Figure
from envsched_gym.scheduling.state.saved_arrays import Array

MOST_WINDOWS = 20
MOST_POINTS = 200
CALIBRATION_BINS = 10

Colored = Mapping[LoggedRun, str]


def windows(run: LoggedRun, least_groups: int = 32) -> list[Array]:
    """The run's groups in consecutive parts of equal size, large enough to average."""
    count = max(1, min(MOST_WINDOWS, len(run.groups) // least_groups))
    return np.array_split(run.groups, count) if len(run.groups) else []


def evaluations(runs: Colored) -> Figure | None:
    names = dict.fromkeys(name for run in runs for name in run.evaluations)
    dashes = dict(zip(names, cycle(["solid", "dot", "dash", "dashdot"]), strict=False))
    traces = [
        _line(f"{run.name}: {name}", points, color, dashes[name]) | {"showlegend": False}
        for run, color in runs.items()
        for name, points in run.evaluations.items()
    ]
    keys = [_line(name, [(None, None)], theme.MUTED, dash) | {"mode": "lines"} for name, dash in dashes.items()]
    return _over_time(traces + keys, showlegend=True) if traces else None


def pool_success(runs: Colored) -> Figure | None:
    return _over_time([_line(run.name, run.estimates, color) for run, color in runs.items() if run.estimates])


def training_reward(runs: Colored) -> Figure | None:
    return _averages(runs, lambda groups: groups["mean"])


def flat_groups(runs: Colored) -> Figure | None:
    return _averages(runs, lambda groups: groups["variance"] == 0)


def calibration(runs: Colored) -> Figure | None:
    traces, top = [], 0.01
    for run, color in runs.items():
        groups = run.groups[np.isfinite(run.groups["predicted_variance"])]
        if not len(groups):
            continue
        predicted = groups["predicted_variance"]
        edges = np.quantile(predicted, np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1])
        bins = np.searchsorted(edges, predicted)
        parts = [groups[bins == each] for each in np.unique(bins)]
        points = [(part["predicted_variance"].mean(), part["variance"].mean()) for part in parts]
        top = max(top, *map(max, points))
        hover = "predicted %{x:.3f}<br>observed %{y:.3f}<br>%{text:,} groups"
        traces.append(_line(run.name, points, color) | {"text": list(map(len, parts)), "hovertemplate": hover})
    if not traces:
        return None
    ideal = {"type": "line", "x0": 0, "y0": 0, "x1": top, "y1": top, "layer": "below"}
    return theme.figure(
        traces,
        xaxis=theme.axis("predicted", rangemode="tozero"),
        yaxis=theme.axis("observed", rangemode="tozero"),
        shapes=[ideal | {"line": {"color": "#c3cad6", "width": 1, "dash": "dot"}}],
    )


def _averages(runs: Colored, value: Callable[[Array], Array]) -> Figure | None:
    return _over_time(
        [
            _line(run.name, [(part["rollouts"][-1], value(part).mean()) for part in windows(run)], color)
            for run, color in runs.items()
            if len(run.groups)
        ]
    )


def _over_time(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure | None:
    layout |= {"xaxis": theme.rollouts_axis(), "yaxis": theme.percent_axis(), "hovermode": "x unified"}
    return theme.figure(traces, **layout) if traces else None


def _line(name: str, points: Sequence[tuple[Any, Any]], color: str, dash: str = "solid") -> dict[str, Any]:
    shown = np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)
    x, y = zip(*(points[index] for index in shown), strict=True)
    return {
        "x": x,
        "y": y,
        "name": theme.text(name),
        "mode": "lines+markers" if len(points) <= 12 else "lines",
        "line": {"color": color, "width": 2, "dash": dash},
        "marker": {"size": 5},
    }
