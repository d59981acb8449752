"""Episodes through each Gymnasium interface, beside a baseline from the same run.

Choosing the actions is not timed. Each figure is the best of the repeats, in CPU time, except that workers are
timed by the clock. In groups of 8 the rollouts differ as a model's do; elsewhere each replays its task's solution.
"""

import gc
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from gymnasium import Env
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

import envsched_gym as eg
from benchmarks.measure import Row
from benchmarks.scripts import Scripts, Varied, as_calls, as_text
from envsched_gym.envs.numeric import survey
from envsched_gym.scheduling import HealthWarning

SLOTS = 512
LEDGER = Path(__file__).parent / "ledger"

Rounds = list[tuple[tuple[str, ...], list[Any]]]
T = TypeVar("T")


class Run(NamedTuple):
    seconds: float
    episodes: int
    rounds: Rounds
    """For each vector step, every slot's task and action."""

    @property
    def rate(self) -> float:
        return self.episodes / self.seconds


def ours(registry: eg.Registry, slots: int = SLOTS, group_size: int = 1, **settings: Any) -> VectorEnv:
    return eg.make_vec(registry, slots, group_size=group_size, autoreset_mode=AutoresetMode.SAME_STEP, **settings)


def gymnasiums(make_env: Callable[[], Env]) -> VectorEnv:
    return SyncVectorEnv([make_env] * SLOTS, autoreset_mode=AutoresetMode.SAME_STEP)


def play(
    make_envs: Callable[[], VectorEnv], scripts: Scripts, steps: int, clock: Callable[[], float] = time.process_time
) -> Run:
    envs = make_envs()
    tasks = list(envs.reset(seed=0)[1]["task"])
    plans, rounds, seconds, episodes = [iter(scripts[task]) for task in tasks], [], 0.0, 0
    gc.collect()  # so that no run pays for the garbage of the one before
    for _ in range(steps):
        actions = list(map(next, plans))
        rounds.append((tuple(tasks), actions))
        start = clock()
        _, rewards, terminated, truncated, infos = envs.step(actions)
        seconds += clock() - start
        ended = terminated | truncated
        assert isinstance(scripts, Varied) or rewards[ended].all(), "a reference episode failed"
        for slot in np.flatnonzero(ended):
            tasks[slot], episodes = infos["task"][slot], episodes + 1
            plans[slot] = iter(scripts[tasks[slot]])
    envs.close()
    return Run(seconds, episodes, rounds)


def without_vector(registry: eg.Registry, rounds: Rounds) -> float:
    """The seconds that the same resets and steps take on single envs in a plain loop."""
    envs, running = [registry.make() for _ in range(SLOTS)], [False] * SLOTS
    gc.collect()
    start = time.process_time()
    for tasks, actions in rounds:
        for slot, env in enumerate(envs):
            if not running[slot]:
                env.reset(options={"task": tasks[slot]})
            running[slot] = not any(env.step(actions[slot])[2:4])
    return time.process_time() - start


def best(repeats: int, **measures: Callable[[], T]) -> dict[str, T]:
    """Takes turns, so that a slow spell of the machine hits all alike."""
    turns = [{name: measure() for name, measure in measures.items()} for _ in range(repeats)]
    return {name: min(turn[name] for turn in turns) for name in measures}


def reference_rows(registry: eg.Registry, steps: int, repeats: int) -> list[Row]:
    def curricula() -> VectorEnv:
        scheduler = eg.Scheduler(registry)
        return gymnasiums(lambda: eg.Curriculum(registry.make(), scheduler, group_size=8))

    solutions, plain_envs = as_calls(registry), partial(gymnasiums, registry.make)
    runs = best(
        repeats,
        eight=lambda: play(partial(ours, registry, group_size=8), Varied(registry), steps),
        plain_varied=lambda: play(plain_envs, Varied(registry), steps),
        curricula=lambda: play(curricula, Varied(registry), steps),
        one=partial(play, partial(ours, registry), solutions, steps),
        plain=partial(play, plain_envs, solutions, steps),
    )
    alone = best(repeats, **{name: partial(without_vector, registry, run.rounds) for name, run in runs.items()})
    overhead = {name: (run.seconds - alone[name]) / (steps * SLOTS) * 1e6 for name, run in runs.items()}
    plain, both = "SyncVectorEnv, no curriculum", "SyncVectorEnv of Curriculum"
    eight, one = runs["eight"], runs["one"]
    return [
        Row("Rollouts that differ, groups of 8", eight.rate, runs["plain_varied"].rate, "episodes/s", plain),
        Row("Reference episodes, groups of 1", one.rate, runs["plain"].rate, "episodes/s", plain),
        Row("The same episodes with no vector env, groups of 8", eight.episodes / alone["eight"], unit="episodes/s"),
        Row("The same episodes with no vector env, groups of 1", one.episodes / alone["one"], unit="episodes/s"),
        Row("Vector overhead, groups of 8", overhead["eight"], overhead["plain_varied"], "µs/step", plain),
        Row("Vector overhead, groups of 8", overhead["eight"], overhead["curricula"], "µs/step", both),
    ]


def curriculum_rows(registry: eg.Registry, steps: int, repeats: int) -> list[Row]:
    """An instant episode under the wrapper, less the same without it. Planning is included."""
    count = 100 * steps

    def episodes(make_env: Callable[[], Env]) -> float:
        env = make_env()
        env.reset(seed=0)
        start = time.process_time()
        for _ in range(count):
            env.step(eg.Truncate())
            env.reset()
        return (time.process_time() - start) / count * 1e3

    def wrapped() -> Env:
        return eg.Curriculum(registry.make(), eg.Scheduler(registry))

    times = best(repeats, wrapped=partial(episodes, wrapped), plain=partial(episodes, registry.make))
    return [Row("Curriculum, per episode", times["wrapped"] - times["plain"], None, "ms")]


def action_rows(registry: eg.Registry, steps: int, repeats: int) -> list[Row]:
    ledger = eg.Registry.load(LEDGER)
    runs = best(
        repeats,
        calls=partial(play, partial(ours, registry), as_calls(registry), steps),
        text=partial(play, partial(ours, registry), as_text(registry), steps),
        sql=partial(play, partial(ours, ledger), as_calls(ledger), steps),
        handler=partial(play, partial(ours, ledger), as_calls(ledger, "handler"), steps),
    )
    return [
        Row("Raw-text actions", runs["text"].rate, runs["calls"].rate, "episodes/s", "dict actions"),
        Row("Python handlers", runs["handler"].rate, runs["sql"].rate, "episodes/s", "SQL tools"),
    ]


def numeric_rows(registry: eg.Registry, steps: int, repeats: int) -> list[Row]:
    found = survey(registry.environments)

    def make(**settings: Any) -> VectorEnv:
        scheduler = eg.Scheduler(registry)
        for task in found.left_out.keys() & scheduler.ids:
            scheduler.block(task)
        return ours(registry, scheduler=scheduler, **settings)

    choices = {task: demonstration.choices for task, demonstration in found.demonstrations.items()}
    runs = best(
        repeats,
        calls=partial(play, make, as_calls(registry), steps),
        numeric=partial(play, partial(make, wrappers=[eg.NumericView]), choices, 2 * steps),
    )
    return [Row("Numeric view", runs["numeric"].rate, runs["calls"].rate, "episodes/s", "dict actions")]


def worker_rows(repeats: int) -> list[Row]:
    ledger, rows = eg.Registry.load(LEDGER), []
    for tool in ("waiting", "computing"):
        timed = partial(play, scripts=as_calls(ledger, tool), steps=16, clock=time.perf_counter)
        runs = best(
            repeats,
            one=partial(timed, partial(ours, ledger, 64, workers=1)),
            two=partial(timed, partial(ours, ledger, 64, workers=2)),
        )
        rows.append(
            Row(f"Two workers, tools {tool} 1 ms", runs["two"].rate, runs["one"].rate, "episodes/s", "one worker")
        )
    return rows


def rows(large: bool) -> Iterator[Row]:
    registry, steps, repeats = eg.Registry.load(), 200 if large else 40, 3
    with warnings.catch_warnings(action="ignore", category=HealthWarning):
        for part in reference_rows, curriculum_rows, action_rows, numeric_rows:
            yield from part(registry, steps, repeats)
        yield from worker_rows(repeats)
