"""What the benchmarks have in common."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Row(NamedTuple):
    name: str
    measured: float
    baseline: float | None = None
    """Measured in the same run, in the same unit."""
    unit: str = "s"
    against: str = ""
    """What the baseline is."""


def cpu_seconds(action: Callable[[], object]) -> float:
    started = time.process_time()
    action()
    return time.process_time() - started


def print_rows(rows: Iterable[Row]) -> None:
    """One line each, as soon as it is measured."""
    for row in rows:
        line = f"{row.name:<90}{_number(row.measured):>10} {row.unit}"
        if row.baseline:
            line += f"  ({row.measured / row.baseline:.2f} × {row.against}, {_number(row.baseline)})"
        print(line, flush=True)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
