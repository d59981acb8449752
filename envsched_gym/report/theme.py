"""The look that all charts share. Figures are plain dicts in plotly's JSON schema."""

import html
from collections.abc import Sequence
from typing import Any

Figure = dict[str, Any]

COLORS = ("#2563eb", "#ea7317", "#0d9488", "#9333ea", "#db2777", "#65a30d", "#0891b2", "#a16207")
BASELINE_COLOR = "#7c8798"
INK, MUTED, GRID = "#1a2233", "#5b6678", "#e9edf3"
SHARE_SCALE = [[0, "#f6f8fc"], [0.35, "#9dbcf7"], [0.7, "#2f6be8"], [1, "#16307a"]]
SUCCESS_SCALE = [[0, "#c2410c"], [0.25, "#f4a261"], [0.5, "#f3efe2"], [0.75, "#6cc3b5"], [1, "#0f766e"]]


def text(name: str, most: int = 48) -> str:
    """Plotly reads its labels as a subset of HTML, links included, so users' names are escaped."""
    return html.escape(name if len(name) <= most else f"{name[: most - 1]}…", quote=False)


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    look = {"gridcolor": GRID, "zeroline": False, "automargin": True, "ticklabelstandoff": 5}
    return look | {"title": {"text": title, "standoff": 6, "font": {"size": 12}}} | options


def rollouts_axis() -> dict[str, Any]:
    return axis("rollouts", tickformat="~s", hoverformat=",", rangemode="tozero", showgrid=False)


def percent_axis(**options: Any) -> dict[str, Any]:
    return axis(tickformat=".1~%", hoverformat=".1%", **options)


def color_bar() -> dict[str, Any]:
    return {"thickness": 8, "outlinewidth": 0, "tickformat": ".1~%", "len": 140, "lenmode": "pixels"}


def figure(traces: Sequence[dict[str, Any]], height: int = 250, **layout: Any) -> Figure:
    look = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "font": {"family": "Inter, system-ui, sans-serif", "size": 12, "color": MUTED},
        "hoverlabel": {"bgcolor": "white", "bordercolor": GRID, "font": {"color": INK}, "namelength": -1},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "showlegend": False,
    }
    return {"data": traces, "layout": look | layout}
