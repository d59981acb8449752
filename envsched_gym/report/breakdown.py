"""The charts of a single run: where its picks went, why, and how its environments relate."""

from typing import Any

import networkx as nx
import numpy as np

from envsched_gym.report import theme
from envsched_gym.report.curves import windows
from envsched_gym.report.runs import LoggedRun
from envsched_gym.report.theme import Figure
from envsched_gym.scheduling.state.saved_arrays import Array

MOST_ENVS = 80
LINKS_PER_ENV = 2


def env_share(run: LoggedRun) -> Figure | None:
    parts = _env_windows(run)
    shares = [np.bincount(part["env"], minlength=len(run.envs)) / len(part) for part in parts]
    return _heat_map(run, parts, shares, "of the groups", colorscale=theme.SHARE_SCALE)


def env_reward(run: LoggedRun) -> Figure | None:
    parts = _env_windows(run)
    rewards = [_mean_by_env(run, part) for part in parts]
    return _heat_map(run, parts, rewards, "mean reward", colorscale=theme.SUCCESS_SCALE, zmax=1)


def env_evaluation(run: LoggedRun) -> Figure | None:
    ranked = sorted(run.env_evaluations.items(), key=lambda each: each[1][1])[:MOST_ENVS]
    if not ranked:
        return None
    labels = [theme.text(env, 28) for env, _ in ranked]
    first, last = zip(*(successes for _, successes in ranked), strict=True)
    spans = [((first[row], row), (last[row], row)) for row in range(len(ranked))]
    dots = {"y": list(range(len(ranked))), "text": labels, "mode": "markers", "cliponaxis": False}
    dots |= {"hovertemplate": "%{text}<br>%{x:.1%}<extra></extra>"}
    traces = [
        _segments(spans),
        dots | {"x": first, "marker": {"color": "white", "line": {"color": theme.MUTED, "width": 1}}},
        dots | {"x": last, "marker": {"color": theme.COLORS[0], "size": 7}},
    ]
    return _by_rows(traces, labels, theme.percent_axis(title="success", rangemode="tozero"))


def reasons(run: LoggedRun) -> Figure | None:
    if not (parts := windows(run)):
        return None
    common = np.argsort(-np.bincount(run.groups["kind"]), kind="stable")[: len(theme.COLORS)]
    names = list(run.kinds)
    traces = [
        {
            "x": [part["rollouts"][-1] for part in parts],
            "y": [(part["kind"] == kind).mean() for part in parts],
            "name": theme.text(names[kind], 28),
            "stackgroup": "reasons",
            "mode": "lines" if len(parts) > 1 else "markers",
            "line": {"color": color, "width": 1},
        }
        for kind, color in zip(common, theme.COLORS, strict=False)
    ]
    axes = {"xaxis": theme.rollouts_axis(), "yaxis": theme.percent_axis(range=[0, 1])}
    return theme.figure(traces, 420, showlegend=True, hovermode="x unified", **axes)


def env_graph(run: LoggedRun) -> Figure | None:
    """Each environment joined to those that are most like it, sized by picks and coloured by reward."""
    envs, names = _shown_envs(run).tolist(), list(run.envs)
    if not envs:
        return None
    graph = _strongest_links(run, envs)
    place = nx.kamada_kawai_layout(graph, dist=_distances(graph))
    groups = np.bincount(run.groups["env"], minlength=len(names))
    lately = _mean_by_env(run, run.groups[len(run.groups) * 3 // 4 :])
    reward = np.where(np.isnan(lately), _mean_by_env(run, run.groups), lately)
    edges = _segments([(place[a], place[b]) for a, b in graph.edges])
    nodes = {
        "mode": "markers+text",
        "text": [theme.text(names[env], 20) for env in envs],
        "textposition": "bottom center",
        "textfont": {"size": 10, "color": theme.INK},
        "cliponaxis": False,
        "customdata": groups[envs],
        "hovertemplate": "%{text}<br>%{customdata:,} groups<br>reward %{marker.color:.0%}<extra></extra>",
        "marker": {
            "size": 7 + 15 * np.sqrt(groups[envs] / max(groups.max(), 1)),
            "color": reward[envs],
            "colorscale": theme.SUCCESS_SCALE,
            "colorbar": theme.color_bar(),
            "cmin": 0,
            "cmax": 1,
            "opacity": 1,
            "line": {"color": theme.MUTED, "width": 0.5},
        },
    }
    traces = [edges, nodes | _coordinates([place[env] for env in envs])]
    return theme.figure(traces, 420, xaxis={"visible": False}, yaxis={"visible": False})


def _env_windows(run: LoggedRun) -> list[Array]:
    return windows(run, least_groups=16 * min(len(run.envs) + 1, MOST_ENVS))


def _shown_envs(run: LoggedRun) -> Array:
    """The most picked first."""
    return np.argsort(-np.bincount(run.groups["env"], minlength=len(run.envs)), kind="stable")[:MOST_ENVS]


def _mean_by_env(run: LoggedRun, groups: Array) -> Array:
    counts = np.bincount(groups["env"], minlength=len(run.envs))
    return np.bincount(groups["env"], groups["mean"], len(run.envs)) / np.where(counts, counts, np.nan)


def _heat_map(run: LoggedRun, parts: list[Array], columns: list[Array], unit: str, **look: Any) -> Figure | None:
    if not parts:
        return None
    envs, names = _shown_envs(run), list(run.envs)
    labels = [theme.text(names[env], 28) for env in envs]
    trace = {
        "type": "heatmap",
        "x": [0, *(part["rollouts"][-1] for part in parts)],
        "z": np.array(columns).T[envs].round(4).tolist(),
        "text": [[label] * len(parts) for label in labels],
        "hovertemplate": "%{text}<br>%{z:.1%} " + unit + "<extra></extra>",
        "hoverongaps": False,
        "colorbar": theme.color_bar(),
        "xgap": 1,
        "ygap": 1,
        "zmin": 0,
        "zmax": np.nanmax(columns),
    }
    return _by_rows([trace | look], labels, theme.rollouts_axis())


def _by_rows(traces: list[dict[str, Any]], labels: list[str], xaxis: dict[str, Any]) -> Figure:
    count = len(labels)
    font, row_height = (10, 13) if count > 20 else (12, 22)
    rows = theme.axis(tickvals=list(range(count)), ticktext=labels, range=[count - 0.5, -0.5], showgrid=False)
    rows |= {"ticks": "", "tickfont": {"size": font}}
    return theme.figure(traces, max(200, 60 + count * row_height), xaxis=xaxis | {"ticks": ""}, yaxis=rows)


def _strongest_links(run: LoggedRun, envs: list[int]) -> "nx.Graph[int]":
    """Each environment's best links, and a spanning forest so that what is connected stays so."""
    every: nx.Graph[int] = nx.Graph()
    every.add_nodes_from(envs)
    every.add_weighted_edges_from((a, b, weight) for a, b, weight in run.links if a in every and b in every)
    graph: nx.Graph[int] = nx.maximum_spanning_tree(every)
    for env in envs:
        closest = sorted(every[env].items(), key=lambda link: -link[1]["weight"])[:LINKS_PER_ENV]
        graph.add_edges_from((env, other) for other, _ in closest)
    return graph


def _distances(graph: "nx.Graph[int]") -> dict[int, dict[int, float]]:
    """Hops, with unconnected parts just beyond the farthest connected pair rather than off the page."""
    hops = dict(nx.all_pairs_shortest_path_length(graph))
    apart = 1 + max(max(row.values()) for row in hops.values())
    return {a: {b: hops[a].get(b, apart) for b in graph} for a in graph}


def _coordinates(points: list[Any]) -> dict[str, list[Any]]:
    return {"x": [point[0] for point in points], "y": [point[1] for point in points]}


def _segments(pairs: list[Any]) -> dict[str, Any]:
    points = [point for start, end in pairs for point in (start, end, (None, None))]
    return _coordinates(points) | {
        "mode": "lines",
        "line": {"color": "#c3cad6", "width": 1},
        "hoverinfo": "skip",
    }
