"""The τ²-bench retail port: replaying and scoring its recorded episodes, and the memory of live ones.

Each pass plays the 700 episodes once through `env.reset` and `env.step`, on a newly loaded registry, so no pass
gains from the one before.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import apsw
from gymnasium import Env

import envsched_gym as eg
from benchmarks.measure import Row, cpu_seconds

PREPARE = Path(__file__).parents[1] / "examples" / "tau2_retail" / "prepare.py"
PASSES = 5
LIVE = 512

Recorded = dict[str, Any]


def begin(env: Env, episode: Recorded) -> Env:
    """Make an episode's calls, and stop before its final reply."""
    env.reset(options={"task": f"retail/{episode['task']}"})
    for call in episode["calls"]:
        env.step(call)
    return env


def score_all(env: Env, episodes: list[Recorded]) -> None:
    for episode in episodes:
        reward = begin(env, episode).step(env.unwrapped.task.answer)[1]
        assert reward == episode["state_matches"]


def rate(folder: str, episodes: list[Recorded]) -> float:
    passes = (partial(score_all, eg.Registry.load(folder).make(), episodes) for _ in range(PASSES))
    return len(episodes) / statistics.median(map(cpu_seconds, passes))


def live_megabytes(folder: str, episodes: list[Recorded]) -> float:
    """What Python and SQLite hold with `LIVE` episodes under way, the registry and its database included."""
    before = apsw.memory_used()
    tracemalloc.start()
    registry = eg.Registry.load(folder)
    envs = [begin(registry.make(), episode) for episode in episodes[:LIVE]]
    held = tracemalloc.get_traced_memory()[0] + apsw.memory_used() - before
    tracemalloc.stop()
    assert len(envs) == LIVE
    return held / 1e6


def rows(large: bool, data: Path) -> Iterator[Row]:
    data /= "tau2_retail"
    episodes = [json.loads(line) for line in (data / "episodes.jsonl").read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, PREPARE, data, folder], check=True, stdout=subprocess.DEVNULL)
        yield Row("τ² retail: replay and score", rate(folder, episodes), unit="episodes/s")
        yield Row("τ² retail: load and prove 114 tasks", cpu_seconds(lambda: eg.Registry.load(folder)))
        yield Row(f"τ² retail: {LIVE} live episodes and their registry", live_megabytes(folder, episodes), unit="MB")
