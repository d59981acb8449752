"""Logged runs for the report's tests."""

import warnings

import envsched_gym as eg
from envsched_gym.graph import TaskProfile

MARKUP = '</script><img src=x onerror="window.ran=1"><a href="x">link</a> $data %{x}'


def log_run(folder, strategy="uniform", tasks=10, steps=12):
    """Environment "flat" always fails, "mixed" scores a half, and the third has markup for a name."""
    profiles = [
        TaskProfile(f"{env}/{n}", env, prompt=f"{env} Zoë number {n}!", topology=("stage:lookup",))
        for env in ("flat", "mixed", MARKUP)
        for n in range(tasks)
    ]
    scheduler = eg.Scheduler(eg.TaskGraph.from_profiles(profiles), strategy, 30, log_dir=folder)
    scheduler.block(f"{MARKUP}/0", MARKUP)
    scheduler.log_evaluation(0.25, {MARKUP: 0.25}, name=MARKUP)
    with warnings.catch_warnings(action="ignore"):
        for _ in range(steps):
            for pick in scheduler.sample():
                scheduler.report(pick, [0, 0, 0, 0] if pick.env == "flat" else [0, 1, 0, 1])
    scheduler.log_evaluation(0.75, {MARKUP: 0.75}, name=MARKUP)
    return scheduler
