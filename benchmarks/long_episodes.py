"""What a step costs late in an episode, beside an early one. The slots take turns on one table of 100,000 rows."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import envsched_gym as eg
from benchmarks.measure import Row, cpu_seconds

ROWS = 100_000
ENV = """
name: stock
max_steps: 400
state:
  items:
    key: id
    fields: {{id: integer, qty: integer, note: string}}
    rows:
      query: >-
        WITH n(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM n LIMIT {rows})
        SELECT id, 5 AS qty, 'some ordinary text about the item with the number ' || id AS note FROM n
tools:
  restock:
    params: {{id: integer}}
    steps: [run: UPDATE items SET qty = qty + 1 WHERE id >= $id AND id < $id + {width}]
tasks:
  restock: {{prompt: Restock., solution: [restock: {{id: 0}}], {extra}}}
"""


def row(name: str, slots: int, width: int, extra: str = "") -> Row:
    """Each figure is the median of the nine steps around it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "env.yaml").write_text(ENV.format(rows=ROWS, width=width, extra=extra))
        envs, took = eg.make_vec(eg.Registry.load(folder), slots), []
    envs.reset(seed=0)
    for step in range(304):
        places = [(step * 37 + slot * 101) * width % ROWS for slot in range(slots)]
        actions = [{"name": "restock", "arguments": {"id": place}} for place in places]
        took.append(cpu_seconds(partial(envs.step, actions)) / slots * 1e6)
    early, late = (statistics.median(took[step - 5 : step + 4]) for step in (20, 300))
    return Row(f"Step 300, {slots} slots, {name}", late, early, "µs", "step 20")


def rows(large: bool) -> Iterator[Row]:
    yield row("1 row a step", 256, 1)
    yield row("25 rows a step", 256 if large else 64, 25)
    yield row("after a setup of 50,000 rows", 64, 25, "setup: UPDATE items SET qty = 9 WHERE id % 2")
    yield row("with a `never` that scans the table", 4, 1, "never: [SELECT 1 FROM items WHERE qty < 0]")
