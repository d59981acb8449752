"""Schedule a reasoning-gym pool as a task table, with the rollouts and the scoring in your own code.

python examples/reasoning_gym_pool.py        (needs: pip install reasoning-gym)
"""

import json
import random
import re
import tempfile
from pathlib import Path

import numpy as np
import reasoning_gym
from reasoning_gym.dataset import ProceduralDataset

import envsched_gym as eg


def make_datasets(size: int = 20) -> dict[str, ProceduralDataset]:
    return {
        f"{terms}_terms_{digits}_digits": reasoning_gym.create_dataset(
            "chain_sum", size=size, seed=0, min_terms=terms, max_terms=terms, min_digits=digits, max_digits=digits
        )
        for terms in (2, 4, 8)
        for digits in (1, 2, 3, 5, 9)
    }


def write_table(datasets: dict[str, ProceduralDataset], path: Path) -> None:
    """Columns other than env, task, template and prompt come back in `task.extra`."""
    rows = (
        {"env": "sums", "task": f"{level}/{index}", "template": level, "prompt": entry["question"]}
        | {"level": level, "index": index}
        for level, dataset in datasets.items()
        for index, entry in enumerate(dataset)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def answer(prompt: str, rng: random.Random) -> str:
    """Stands in for a model: sure of short sums, lost on long ones, and unsure in between."""
    terms = re.findall(r"[-+]? ?\d+", prompt)
    slips = rng.gauss(len("".join(terms)), 2) > 14
    return "I don't know" if slips else str(sum(int(term.replace(" ", "")) for term in terms))


def run(
    registry: eg.Registry, datasets: dict[str, ProceduralDataset], strategy: str | None = None, steps: int = 40
) -> np.ndarray:
    """The rewards of each group that the strategy picked."""
    scheduler, rng, groups = eg.Scheduler(registry, strategy, batch_size=16), random.Random(0), []
    for _ in range(steps):
        for pick in scheduler.sample():
            task = registry.task(pick.task)
            dataset = datasets[task.extra["level"]]
            entry = dataset[task.extra["index"]]
            groups.append([dataset.score_answer(answer(task.prompt, rng), entry) for _ in range(8)])
            scheduler.report(pick, groups[-1])
    return np.array(groups)


def mixed_shares(folder: Path) -> dict[str, float]:
    datasets = make_datasets()
    write_table(datasets, folder / "tasks.jsonl")
    registry = eg.Registry.load(folder / "tasks.jsonl")
    groups = {"uniform": run(registry, datasets, "uniform"), "default": run(registry, datasets)}
    return {name: np.mean(rewards.std(axis=1) > 0) for name, rewards in groups.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, share in mixed_shares(Path(scratch)).items():
            print(f"{name:<10} {share:.0%} of groups have mixed rewards")
