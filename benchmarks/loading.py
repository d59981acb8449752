"""Loading declarations, which replays every solution, and then finding every task's neighbours."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import envsched_gym as eg
from benchmarks import pools
from benchmarks.measure import Row, cpu_seconds
from envsched_gym.bundled import REGISTRY

_TASKS_PER_MEMBER = 8  # in the starter environment, which the pools here are grown from


def _load_with_graph(*paths: Path) -> float:
    return cpu_seconds(lambda: pools.find_neighbors(eg.Registry.load(*paths).task_graph()))


def _write_pool(folder: Path, tasks: int, envs: int) -> None:
    starter = (REGISTRY / "starter.yaml").read_text()
    inline = starter[starter.index("    rows:") : starter.index("  items:")]
    members = range(max(tasks // envs // _TASKS_PER_MEMBER, 2))
    lines = [f"{1000 + 7 * n},member{n}@example.org,{0 if n % 3 else 5 + n % 90}\n" for n in members]
    (folder / "members.csv").write_text("member_id,email,owes\n" + "".join(lines))
    for index in range(envs):
        text = starter.replace(inline, "    rows: {file: members.csv}\n").replace("name: starter", f"name: shed{index}")
        (folder / f"shed{index}.yaml").write_text(text)


def rows(large: bool) -> Iterator[Row]:
    tasks = len(eg.Registry.load().tasks)
    yield Row(f"Load the bundled suite, {tasks:,} tasks", min(cpu_seconds(eg.Registry.load) for _ in range(3)))
    yield Row("The same, with the graph", min(_load_with_graph() for _ in range(3)))
    for tasks, envs in [(10_000, 1), (10_000, 100)] + [(100_000, 1), (100_000, 1000)] * large:
        with tempfile.TemporaryDirectory() as folder:
            _write_pool(Path(folder), tasks, envs)
            yield Row(f"Load with the graph, {tasks:,} tasks in {envs:,} environments", _load_with_graph(Path(folder)))
    for tasks, envs in [(2_550, 51)] + [(100_000, 1_000)] * large:
        with tempfile.TemporaryDirectory() as folder:
            pools.write_table(Path(folder, "tasks.jsonl"), pools.profiles(tasks, envs))
            yield Row(
                f"Load a task table with the graph, {tasks:,} tasks in {envs:,} environments",
                _load_with_graph(Path(folder)),
            )
