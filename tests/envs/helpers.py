"""Registries, a scheduler with a fixed order, and policies, shared by the tests of the envs."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import envsched_gym as eg
from envsched_gym.scheduling import Plan

FIXTURES = Path(__file__).parent / "fixtures"
NEXT_STEP, SAME_STEP, DISABLED = AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP, AutoresetMode.DISABLED
A, B, LONG = "shop/short/11", "shop/short/12", "shop/long/11"

every_mode = pytest.mark.parametrize("mode", [NEXT_STEP, SAME_STEP, DISABLED], ids=lambda mode: mode.value)


@cache
def load(*names):
    return eg.Registry.load(*(FIXTURES / name for name in names))


def in_order(registry, *tasks):
    """A scheduler that picks these tasks, and then goes round the others."""

    class InOrder(eg.Strategy):
        def plan(self, size):
            ids, issued = list(self.run.graph.ids), int(self.run.history.picks.sum())
            others = [task for task in ids if task not in tasks]
            task = tasks[issued] if issued < len(tasks) else others[issued % len(others)]
            return Plan(np.array([ids.index(task)]), "test: in order")

    return eg.Scheduler(registry, InOrder(), batch_size=1)


def shop(size, *tasks, **settings):
    return eg.make_vec(load("shop"), size, scheduler=in_order(load("shop"), *tasks), **settings)


def histories(scheduler):
    return {task: scheduler.history(task) for task in scheduler.ids if scheduler.history(task)}


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def expert(chat):
    """The next action of a shop task's solution."""
    task = load("shop").task(chat.task)
    return [*task.solution, task.answer][chat.steps]


def patchy(chat):
    """Gives up at once in every third slot."""
    return "No." if chat.slot % 3 == 0 else expert(chat)


def step(envs, policy=expert):
    """One step in any autoreset mode. Where that is disabled, ended slots are reset afterwards."""
    result = envs.step([chat and policy(chat) for chat in envs.chats])
    if envs.autoreset_mode is DISABLED and (ended := result[2] | result[3]).any():
        envs.reset(options={"reset_mask": ended})
    return result


def play_out(envs, policy=expert):
    envs.reset()
    while not envs.done:
        envs.step([chat and policy(chat) for chat in envs.chats])
    return envs.finished_groups()
