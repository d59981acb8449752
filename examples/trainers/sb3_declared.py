"""MaskablePPO learns declared environments from their rewards alone, through the numeric view.

python examples/trainers/sb3_declared.py [PATH...] [--steps 100000] [--strategy uniform] [--seed 0]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import torch
from sb3_contrib import MaskablePPO

import envsched_gym as eg
from envsched_gym.integrations.sb3 import CurriculumLogger, CurriculumVecEnv, evaluate

SUITE = Path(__file__).with_name("suite.yaml")


def held_out_success(model, registry):
    """By template."""
    tasks, by_template = [task for task in registry.tasks if task.split == "test"], defaultdict(list)
    for task, success in evaluate(model, registry, tasks * 16, wrappers=[eg.NumericView]).items():
        by_template[registry.task(task).template].append(success)
    return {template: fmean(each) for template, each in by_template.items()}


def main(paths=(SUITE,), steps=100_000, strategy=None, seed=0):
    """Held-out success before and after training."""
    registry = eg.Registry.load(*paths)
    scheduler = eg.Scheduler(registry, strategy, seed=seed)
    envs = CurriculumVecEnv(registry, 32, group_size=4, scheduler=scheduler, wrappers=[eg.NumericView])
    settings = {"n_steps": 32, "batch_size": 256, "n_epochs": 4, "learning_rate": 1e-3, "ent_coef": 0.04, "gamma": 1.0}
    model = MaskablePPO("MlpPolicy", envs, seed=seed, **settings)
    before = held_out_success(model, registry)
    model.learn(steps, callback=CurriculumLogger())
    envs.close()
    return before, held_out_success(model, registry)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[SUITE], help="a suite that holds some tasks out")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--strategy")
    parser.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    before, after = main(**vars(parser.parse_args()))
    print(f"{'held-out success':<32}before  after")
    for template in before:
        print(f"{template:<32}{before[template]:>6.2f}{after[template]:>7.2f}")
