"""What every backend must do. Ray's test runs these in a network namespace of its own."""

import multiprocessing
import os
import signal

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import envsched_gym as eg
from tests.envs.helpers import (
    DISABLED,
    NEXT_STEP,
    SAME_STEP,
    A,
    B,
    call,
    expert,
    histories,
    in_order,
    load,
    patchy,
    play_out,
    step,
)


def seeded_results_equal_those_in_one_process(backend):
    def run(name, policy, mode, **where):
        envs = eg.make_vec(load(name), 6, group_size=3, autoreset_mode=mode, **where)
        results = [envs.reset(seed=7), *(step(envs, policy) for _ in range(15))]
        envs.close()
        return results, histories(envs.scheduler)

    def roll(chat):
        return chat.slot % 2

    for case in (("shop", patchy, SAME_STEP), ("shop", patchy, DISABLED), ("dice", roll, NEXT_STEP)):
        assert data_equivalence(run(*case), run(*case, workers=2, backend=backend), exact=True)


def a_killed_workers_episodes_are_cancelled_and_the_run_goes_on(backend):
    scheduler = in_order(load("shop"), A, B)
    envs = eg.make_vec(load("shop"), 2, scheduler=scheduler, workers=2, backend=backend)
    envs.reset(), step(envs)
    os.kill(envs.slots.pids[1], signal.SIGKILL)
    with pytest.warns(RuntimeWarning, match="died"):
        _, rewards, terminated, truncated, infos = step(envs)
    assert (rewards.tolist(), terminated.tolist(), truncated.tolist()) == (
        [1, 0],
        [True, False],
        [False, True],
    )
    assert infos["scored"].tolist() == [True, False] and infos["task"].tolist() == [A, B]
    assert (histories(scheduler), scheduler.pending) == ({A: [[1.0]]}, [])
    assert sum(step(envs)[1] for _ in range(10)).all()
    envs.close()
    assert B not in histories(scheduler)


def an_evaluation_replays_what_a_crash_lost(backend):
    crashes = [call("misbehave", how="crash")]
    tasks = [task.id for task in load("shop").tasks]
    envs = eg.make_vec(load("shop"), 6, tasks=tasks, workers=2, backend=backend)
    with pytest.warns(RuntimeWarning, match="died"):
        groups = play_out(envs, lambda chat: crashes.pop() if crashes and chat.steps == 1 else expert(chat))
    assert sorted((group.task, *group.rewards) for group in groups) == sorted((task, 1) for task in tasks)
    envs.close()


def a_death_that_a_call_discovers_still_cancels_the_episode(backend):
    wrappers = [lambda env: gym.wrappers.TransformReward(env, abs)]
    scheduler = in_order(load("dice"), "dice/roll/1", "dice/roll/1")
    envs = eg.make_vec(load("dice"), 2, scheduler=scheduler, wrappers=wrappers, workers=2, backend=backend)
    envs.reset()
    os.kill(envs.slots.pids[0], signal.SIGKILL)
    with pytest.warns(RuntimeWarning, match="died"):
        assert np.stack(envs.call("action_masks")).all()
    assert envs.step([1, 1])[3].tolist() == [True, False]
    assert histories(scheduler) == {"dice/roll/1": [[0.75]]}
    envs.close()


def an_authors_bug_reaches_the_driver(backend):
    envs = eg.make_vec(load("shop"), 4, workers=2, backend=backend)
    envs.reset()
    with pytest.raises(eg.SpecError, match=r"handlers.py:\d.*the author's bug"):
        envs.step([call("misbehave", how="raise"), "No.", "No.", "No."])
    envs.reset()
    assert envs.step(["No."] * 4)[2].all()
    pids = envs.slots.pids
    envs.close()
    assert not set(pids) & {child.pid for child in multiprocessing.active_children()}


CHECKS = [
    seeded_results_equal_those_in_one_process,
    a_killed_workers_episodes_are_cancelled_and_the_run_goes_on,
    an_evaluation_replays_what_a_crash_lost,
    a_death_that_a_call_discovers_still_cancels_the_episode,
    an_authors_bug_reaches_the_driver,
]
