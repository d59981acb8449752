"""Pools of any size and shape for the scheduling benchmarks."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import orjson

import envsched_gym as eg
from envsched_gym.graph import TaskProfile

DIMENSIONS = 32
NEIGHBORS = {"within_env": 6, "cross_env": 12}


@cache
def bundled_profiles() -> list[TaskProfile]:
    environments = eg.Registry.load().environments.values()
    return [profile for each in environments for profile in each.profiles(each.tasks)]


def profiles(tasks: int, envs: int) -> list[TaskProfile]:
    """Bundled tasks, each with eight further words of a Zipf vocabulary, so that no two prompts are equal."""
    rng, sources = np.random.default_rng(0), bundled_profiles()
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (50_000, 7))]
    extras = rng.zipf(1.2, (tasks, 8)) % len(words)
    pool = []
    for number, extra in enumerate(extras.tolist()):
        env, source = f"env{number * envs // tasks}", sources[number % len(sources)]
        prompt = " ".join([source.prompt, *(words[word] for word in extra)])
        pool.append(replace(source, id=f"{env}/{number}", env=env, template=f"{env}/{source.template}", prompt=prompt))
    return pool


def declared(tasks: int, envs: int) -> eg.TaskGraph:
    return eg.TaskGraph.from_profiles(profiles(tasks, envs))


def embedded(tasks: int, envs: int, topic_strength: float = 1) -> eg.TaskGraph:
    """Embeddings that lie loosely around one topic per 500 tasks."""
    rng = np.random.default_rng(0)
    matrices = []
    for _ in range(2):
        topics = rng.standard_normal((tasks // 500 + 20, DIMENSIONS), np.float32)
        matrices.append(rng.standard_normal((tasks, DIMENSIONS), np.float32) * 0.7)
        matrices[-1] += topic_strength * topics[rng.integers(len(topics), size=tasks)]
    names = [f"env{number * envs // tasks}" for number in range(tasks)]
    return eg.TaskGraph.from_vectors([f"{env}/{number}" for number, env in enumerate(names)], names, *matrices)


def shapeless(tasks: int, envs: int) -> eg.TaskGraph:
    """Pure noise, which is the worst case for an approximate search."""
    return embedded(tasks, envs, topic_strength=0)


def write_table(path: Path, pool: list[TaskProfile]) -> None:
    """The pool as a task table."""
    with path.open("wb") as file:
        for task in pool:
            stages = [token.removeprefix("stage:") for token in task.topology if token.startswith("stage:")]
            row = {"env": task.env, "task": task.id.partition("/")[2], "prompt": task.prompt}
            row |= {"solution": task.tools, "verifier": task.verifier, "topology": stages}
            file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


def find_neighbors(graph: eg.TaskGraph) -> None:
    """Both relations, as the strategies ask for them."""
    for relation, k in NEIGHBORS.items():
        graph.neighbors(relation, k)
