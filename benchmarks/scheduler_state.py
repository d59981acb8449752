"""What it costs to keep a run: the scheduler's bookkeeping, its log, its checkpoints and its report.

python benchmarks/scheduler_state.py [--tasks 100000] [--groups 4] [--strategy envsched+]
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import envsched_gym as eg
from envsched_gym.report import write_report
from envsched_gym.scheduling import HealthWarning

BATCH, GROUP = 512, 8


def timed(label, action, per=None):
    wall, cpu = time.perf_counter(), time.process_time()
    result = action()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    rate = f"  {per / cpu:,.0f} picks per CPU second" if per else ""
    print(f"{label:<28}{cpu:6.2f} s CPU {wall:6.2f} s wall{rate}")
    return result


def play(scheduler, rewards):
    for first in range(0, len(rewards), BATCH):
        batch = rewards[first : first + BATCH]
        for pick, group in zip(scheduler.sample(len(batch)), batch, strict=True):
            scheduler.report(pick, group)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--groups", type=int, default=4, help="groups of history per task")
    parser.add_argument("--strategy", default="envsched+")
    options = parser.parse_args()
    warnings.simplefilter("ignore", HealthWarning)

    rng, tasks = np.random.default_rng(0), range(options.tasks)
    ids, envs = [f"env{n % 50}/task{n}" for n in tasks], [f"env{n % 50}" for n in tasks]
    vectors = rng.normal(size=(2, options.tasks, 16))
    graph = eg.TaskGraph.from_vectors(ids, envs, *vectors)
    rewards = (rng.random((options.tasks, GROUP)) < rng.random((options.tasks, 1))).astype(float).tolist()

    with tempfile.TemporaryDirectory() as folder:
        for label, log_dir in ("uniform, no log", None), ("uniform, with a log", folder):
            scheduler = eg.Scheduler(graph, "uniform", BATCH, log_dir=log_dir)
            timed(label, lambda scheduler=scheduler: play(scheduler, rewards), per=len(rewards))
        page = timed("report", lambda: write_report(folder))

        scheduler, path = eg.Scheduler(graph, options.strategy, BATCH), Path(folder, "checkpoint")
        for _ in range(options.groups):
            scheduler.record(dict(zip(ids, rewards, strict=True)))
        scheduler.sample()
        timed(f"save, {options.strategy}", lambda: scheduler.save(path))
        fresh_graph = eg.TaskGraph.from_vectors(ids, envs, *vectors)
        resumed = timed(f"load, {options.strategy}", lambda: eg.Scheduler.load(path, fresh_graph))
        timed("first plan after the load", lambda: resumed.sample(2 * BATCH))
        print(f"checkpoint {path.stat().st_size / 1e6:.0f} MB, report {page.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
