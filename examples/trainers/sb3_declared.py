"""MaskablePPO learns declared environments through the numeric view.

python examples/trainers/sb3_declared.py [PATH...] [--steps 100000] [--imitation 100] [--strategy uniform] [--seed 0]
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from sb3_contrib import MaskablePPO

import envsched_gym as eg
from envsched_gym.envs.numeric import survey
from envsched_gym.integrations.sb3 import CurriculumLogger, CurriculumVecEnv, evaluate

SUITE = Path(__file__).with_name("suite.yaml")


def held_out_success(model: MaskablePPO, registry: eg.Registry) -> dict[str, float]:
    """By template, of the tasks that the numeric view can express."""
    solved, by_template = survey(registry.environments).demonstrations, defaultdict(list)
    tasks = [task for task in registry.tasks if task.split == "test" and task.id in solved]
    for task, success in evaluate(model, registry, tasks * 16, wrappers=[eg.NumericView]).items():
        by_template[registry.task(task).template].append(success)
    return {template: fmean(each) for template, each in by_template.items()}


def imitate(model: MaskablePPO, registry: eg.Registry, updates: int) -> None:
    """Learn from the solution of one training task per template, as a language model would before RL."""
    solved = survey(registry.environments).demonstrations
    tasks = {task.template: task for task in registry.tasks if task.split == "train" and task.id in solved}
    env, decisions = eg.NumericView(registry.make()), []
    for task in tasks.values():
        observation, _ = env.reset(options={"task": task.id})
        for choice in solved[task.id].choices:
            decisions.append((observation, choice, env.action_masks()))
            observation, *_ = env.step(choice)
    observations, choices, masks = (torch.as_tensor(np.array(column)) for column in zip(*decisions, strict=True))
    optimizer = torch.optim.Adam(model.policy.parameters(), 3e-3)
    for _ in range(updates):
        optimizer.zero_grad()
        (-model.policy.evaluate_actions(observations, choices, masks)[1].mean()).backward()
        optimizer.step()


def main(
    paths: Sequence[str | Path] = (SUITE,),
    steps: int = 100_000,
    imitation: int = 0,
    strategy: str | None = None,
    seed: int = 0,
) -> tuple[dict[str, float], dict[str, float]]:
    """Held-out success before and after PPO."""
    registry = eg.Registry.load(*paths)
    scheduler = eg.Scheduler(registry, strategy, seed=seed)
    envs = CurriculumVecEnv(registry, 32, group_size=4, scheduler=scheduler, wrappers=[eg.NumericView])
    settings = {"n_steps": 32, "batch_size": 256, "n_epochs": 4, "learning_rate": 1e-3, "gamma": 1.0}
    bonus = 0.0 if imitation else 0.04  # a policy that starts from nothing must keep exploring
    model = MaskablePPO("MlpPolicy", envs, ent_coef=bonus, device="cpu", seed=seed, **settings)
    imitate(model, registry, imitation)
    before = held_out_success(model, registry)
    model.learn(steps, callback=CurriculumLogger())
    envs.close()
    return before, held_out_success(model, registry)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[SUITE], help="a suite that holds some tasks out")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--imitation", type=int, default=0, help="updates on a few solutions, before PPO")
    parser.add_argument("--strategy")
    parser.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    before, after = main(**vars(parser.parse_args()))
    print(f"{'held-out success':<32}before  after")
    for template in before:
        print(f"{template:<32}{before[template]:>6.2f}{after[template]:>7.2f}")
    print(f"{'mean':<32}{fmean(before.values()):>6.2f}{fmean(after.values()):>7.2f}")
