"""Minigrid levels under the curriculum: see where it spends the rollouts of a policy that wanders at random.

python examples/minigrid/explore.py
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from minigrid.wrappers import ImgObsWrapper

import envsched_gym as eg

LEFT, RIGHT, FORWARD = 0, 1, 2


def explore(strategy: str | None, steps: int, slots: int = 16) -> dict[str, list[eg.RolloutGroup]]:
    """The finished groups of each level. With no strategy, under the default one."""
    registry = eg.Registry.load(Path(__file__).with_name("levels.yaml"))
    scheduler = eg.Scheduler(registry, strategy)
    envs = eg.make_vec(registry, slots, group_size=4, scheduler=scheduler, wrappers=[ImgObsWrapper])
    rng, groups = np.random.default_rng(0), defaultdict(list)
    envs.reset()
    for _ in range(steps):
        envs.step(rng.choice([LEFT, RIGHT, FORWARD, FORWARD], slots))
        for group in envs.finished_groups():
            groups[group.task].append(group)
    envs.close()
    return groups


if __name__ == "__main__":
    for strategy in ("uniform", None):
        print(f"{strategy or 'the default':<20}groups  with a gradient")
        for task, groups in sorted(explore(strategy, steps=4000).items()):
            print(f"{task:<20}{len(groups):>6}{sum(group.advantages.any() for group in groups):>17}")
