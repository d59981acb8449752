import copy
import pickle

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

import envsched_gym as eg
from tests.envs.helpers import LONG, A, B, call, histories, in_order, load


def curriculum(*tasks, wrap=lambda env: env, **settings):
    return eg.Curriculum(wrap(load("shop").make()), in_order(load("shop"), *tasks), **settings)


def test_each_episode_is_reported_to_its_own_task():
    env = curriculum(A, B)
    assert env.reset()[1]["task"] == A
    env.step(call("cancel", id=11)), env.step("Done.")
    assert env.reset()[1]["task"] == B
    env.step("No.")
    assert histories(env.scheduler) == {A: [[1.0]], B: [[0.0]]}


def test_an_abandoned_episode_is_cancelled_not_failed():
    env = curriculum(A, B)
    env.reset(), env.step(call("status", id=11)), env.reset()
    assert [pick.task for pick in env.scheduler.pending] == [B]
    env.close()
    assert (histories(env.scheduler), env.scheduler.pending) == ({}, [])


def test_a_task_that_the_caller_names_is_off_the_record():
    env = curriculum(A)
    env.reset(options={"task": B}), env.step("No.")
    assert (histories(env.scheduler), env.scheduler.pending) == ({}, [])


def test_works_inside_and_outside_third_party_wrappers():
    inner = curriculum(LONG, A, wrap=lambda env: gym.wrappers.RecordEpisodeStatistics(gym.wrappers.TimeLimit(env, 2)))
    env = gym.wrappers.Autoreset(inner)
    env.reset(), env.step(call("status", id=11))
    *_, truncated, info = env.step(call("cancel", id=11))
    assert truncated and info["episode"]["l"] == 2
    env.step(None), env.step(call("cancel", id=11)), env.step("Done.")
    assert histories(inner.scheduler) == {LONG: [[0.0]], A: [[1.0]]}


def test_a_wrapper_that_drops_options_is_named_as_the_fault():
    class Forgetful(gym.Wrapper):
        def reset(self, *, seed=None, options=None):
            return self.env.reset(options={"task": B})

    env = curriculum(A, wrap=Forgetful)
    with pytest.raises(eg.UsageError, match="must pass reset's `options` on"):
        env.reset()
    assert env.scheduler.pending == []


def test_a_group_shares_its_task_and_its_start():
    env = eg.Curriculum(load("dice").make(), in_order(load("dice"), "dice/roll/1", "dice/roll/1"), group_size=3)
    starts = []
    for number in range(6):
        starts.append(tuple(env.reset(seed=number)[0]))
        env.step(number % 2)
    assert len(set(starts[:3])) == len(set(starts[3:])) == 1 and starts[0] != starts[3]
    assert env.scheduler.history("dice/roll/1") == [[0.5, 0.75, 0.5], [0.75, 0.5, 0.75]]


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_passes_check_env():
    check_env(eg.Curriculum(load("shop").make(), eg.Scheduler(load("shop"))))


@pytest.mark.parametrize("clone", [pickle.dumps, copy.deepcopy])
def test_is_never_copied_silently(clone):
    for env in (curriculum(), eg.make_vec(load("shop"))):
        with pytest.raises(eg.UsageError, match="workers=N"):
            clone(env)


@pytest.mark.filterwarnings("ignore:.*ERROR")
def test_a_scheduler_that_is_forked_into_workers_says_so():
    scheduler = eg.Scheduler(load("shop"))
    makers = [lambda: eg.Curriculum(load("shop").make(), scheduler)] * 2
    envs = gym.vector.AsyncVectorEnv(makers, shared_memory=False, context="fork")
    with pytest.raises(eg.UsageError, match="workers=N"):
        envs.reset()
    envs.close(terminate=True)


def test_envs_in_one_process_share_one_history():
    scheduler = in_order(load("shop"), A, B)
    envs = gym.vector.SyncVectorEnv([lambda: eg.Curriculum(load("shop").make(), scheduler)] * 2)
    envs.reset(), envs.step([call("cancel", id=11)] * 2), envs.step(["Done."] * 2)
    assert histories(scheduler) == {A: [[1.0]], B: [[0.0]]}
