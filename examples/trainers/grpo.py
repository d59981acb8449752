"""GRPO in one file, in the style of CleanRL, for people who write their own trainer. It needs only torch.

python examples/trainers/grpo.py [PATH...] [--iterations 150] [--strategy uniform] [--seed 0]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from torch import nn
from torch.distributions import Categorical

import envsched_gym as eg

SUITE = Path(__file__).with_name("suite.yaml")
GROUPS, GROUP_SIZE = 8, 8
EPOCHS, CLIP, ENTROPY_BONUS, LEARNING_RATE = 2, 0.2, 0.05, 2e-3


class Agent(nn.Module):
    def __init__(self, envs: VectorEnv) -> None:
        super().__init__()
        [inputs], outputs = envs.single_observation_space.shape, envs.single_action_space.n
        self.logits = nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, outputs))

    def forward(self, observations: torch.Tensor, masks: torch.Tensor) -> Categorical:
        return Categorical(logits=self.logits(observations).masked_fill(~masks, -1e8), validate_args=False)


@torch.no_grad()
def play(envs: VectorEnv, agent: Agent) -> list[torch.Tensor]:
    """One episode in every slot. Returns the slot, observation, mask, action and log-probability of each decision."""
    observations, infos = envs.reset()  # the scheduler picks a task for each group
    playing, decisions = np.ones(envs.num_envs, bool), []
    while playing.any():
        slots = np.flatnonzero(playing)
        seen, masks = torch.as_tensor(observations[slots]), torch.as_tensor(infos["action_mask"][slots])
        policy = agent(seen, masks)
        chosen = policy.sample()
        decisions.append((torch.as_tensor(slots), seen, masks, chosen, policy.log_prob(chosen)))
        actions = np.full(envs.num_envs, None)  # None skips a slot whose episode has ended
        actions[slots] = chosen.tolist()
        observations, _, terminated, truncated, infos = envs.step(actions.tolist())  # rewards reach the scheduler
        playing &= ~(terminated | truncated)
    return [torch.cat(column) for column in zip(*decisions, strict=True)]


def held_out_success(registry: eg.Registry, agent: Agent, settings: dict[str, Any]) -> float:
    tasks = [task for task in registry.tasks if task.split == "test"]
    envs = eg.make_vec(registry, len(tasks) * GROUP_SIZE, tasks=tasks, **settings)
    play(envs, agent)
    return np.concatenate([group.rewards[group.scored] for group in envs.finished_groups()]).mean()


def main(
    paths: Sequence[str | Path] = (SUITE,), iterations: int = 150, strategy: str | None = None, seed: int = 0
) -> tuple[float, float]:
    """Held-out success before and after training."""
    torch.manual_seed(seed)
    registry = eg.Registry.load(*paths)
    scheduler = eg.Scheduler(registry, strategy, batch_size=GROUPS, seed=seed)
    settings = {"group_size": GROUP_SIZE, "autoreset_mode": AutoresetMode.DISABLED, "wrappers": [eg.NumericView]}
    envs = eg.make_vec(registry, GROUPS * GROUP_SIZE, scheduler=scheduler, **settings)
    agent = Agent(envs)
    optimizer = torch.optim.Adam(agent.parameters(), LEARNING_RATE)
    before = held_out_success(registry, agent, settings)

    for iteration in range(1, iterations + 1):
        slots, observations, masks, actions, old_log_probs = play(envs, agent)
        # Each group has neighbouring slots. An advantage is a reward, standardised within its group.
        advantages = torch.as_tensor(np.concatenate([group.advantages for group in envs.finished_groups()]))[slots]
        for _ in range(EPOCHS):
            policy = agent(observations, masks)
            ratio = (policy.log_prob(actions) - old_log_probs).exp()
            gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            loss = -(gain + ENTROPY_BONUS * policy.entropy()).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        if iteration % 25 == 0:
            metrics = scheduler.metrics()
            print(f"{iteration:>5}  pool success {metrics['pool_success']:.2f}  flat {metrics['flat_share']:.2f}")

    envs.close()
    return before, held_out_success(registry, agent, settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[SUITE], help="a suite that holds some tasks out")
    parser.add_argument("--iterations", type=int, default=150)
    parser.add_argument("--strategy")
    parser.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    print("Held-out success: {:.2f} before, {:.2f} after.".format(*main(**vars(parser.parse_args()))))
