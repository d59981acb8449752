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
        baseline = "" if row.baseline is None else f"  ({row.against}: {row.baseline:,.4g})"
        print(f"{row.name:<78}{row.measured:>10,.4g} {row.unit}{baseline}", flush=True)
