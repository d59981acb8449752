"""PPO learns Minigrid levels under the curriculum, and with uniform picks beside it.

python examples/trainers/sb3_levels.py [--steps 60000] [--seeds 3]
"""

import argparse
from pathlib import Path
from statistics import fmean

import gymnasium as gym
import numpy as np
import torch
from minigrid.core.constants import OBJECT_TO_IDX
from stable_baselines3 import PPO

import envsched_gym as eg
from envsched_gym.integrations.sb3 import CurriculumVecEnv, evaluate

LEVELS = Path(__file__).parents[1] / "minigrid" / "levels.yaml"
KINDS = np.eye(len(OBJECT_TO_IDX), dtype=np.float32)


def one_hot(env: gym.Env) -> gym.Env:
    """The kind of thing in each of the 7 × 7 cells in view."""
    space = gym.spaces.Box(0, 1, (7 * 7 * len(KINDS),))
    return gym.wrappers.TransformObservation(env, lambda seen: KINDS[seen["image"][..., 0]].ravel(), space)


def train(registry: eg.Registry, strategy: str, steps: int, seed: int) -> PPO:
    scheduler = eg.Scheduler(registry, strategy, seed=seed)
    envs = CurriculumVecEnv(registry, 16, group_size=4, scheduler=scheduler, wrappers=[one_hot])
    model = PPO("MlpPolicy", envs, n_steps=64, batch_size=256, n_epochs=4, learning_rate=2e-3, ent_coef=0.01, seed=seed)
    model.learn(steps)
    envs.close()
    return model


def mean_return(model: PPO, registry: eg.Registry, episodes: int = 8) -> float:
    """Over all levels alike, on layouts that are the same for every model."""
    return fmean(evaluate(model, registry, registry.tasks * episodes, wrappers=[one_hot]).values())


def main(steps: int, seeds: int) -> None:
    registry = eg.Registry.load(LEVELS)
    print(f"untrained  {mean_return(train(registry, 'uniform', 0, 0), registry):.2f}")
    for strategy in ("uniform", "envsched+"):
        returns = [mean_return(train(registry, strategy, steps, seed), registry) for seed in range(seeds)]
        print(f"{strategy:<11}{fmean(returns):.2f}  by seed:", *(f"{each:.2f}" for each in returns), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=60_000)
    parser.add_argument("--seeds", type=int, default=3)
    torch.set_num_threads(1)
    main(**vars(parser.parse_args()))
