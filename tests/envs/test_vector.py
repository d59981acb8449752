"""Gymnasium's vector contract."""

import gc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers import vector as wrappers

import envsched_gym as eg
from tests.envs.helpers import (
    DISABLED,
    LONG,
    NEXT_STEP,
    SAME_STEP,
    A,
    B,
    call,
    every_mode,
    expert,
    histories,
    load,
    shop,
    step,
)


@every_mode
def test_one_slot_reports_each_reward_to_its_own_task(mode):
    envs = shop(1, A, B, autoreset_mode=mode)
    envs.reset()
    for _ in range(4 if mode is NEXT_STEP else 3):
        step(envs, lambda chat: expert(chat) if chat.task == A else "No.")
    assert histories(envs.scheduler) == {A: [[1.0]], B: [[0.0]]}


@pytest.mark.parametrize("mode", [NEXT_STEP, SAME_STEP])
def test_results_equal_those_of_gymnasiums_sync_env_over_curricula(mode):
    registry = load("shop")
    shared, own = (eg.Scheduler(registry, "uniform", seed=3) for _ in range(2))
    theirs = gym.vector.SyncVectorEnv([lambda: eg.Curriculum(registry.make(), shared)] * 5, autoreset_mode=mode)
    ours = eg.make_vec(registry, 5, scheduler=own, autoreset_mode=mode)

    def assert_same(mine, other):
        for infos in (mine[-1], mine[-1].get("final_info", {})):
            infos.pop("group", None), infos.pop("_group", None)
        assert data_equivalence(mine, other, exact=True)

    assert_same(ours.reset(), theirs.reset())
    for _ in range(12):
        actions = [expert(chat) if chat else "ignored" for chat in ours.chats]
        assert_same(ours.step(actions), theirs.step(actions))
    assert histories(own) == histories(shared) != {}


def test_a_change_stays_in_its_slot_and_its_episode():
    envs = shop(2, A, A, group_size=2, autoreset_mode=SAME_STEP)
    look = [call("status", id=11)] * 2
    envs.reset(), envs.step([call("cancel", id=11), None])
    assert ["open" in seen for seen in envs.step(look)[0]] == [False, True]
    envs.step(["Done."] * 2)
    assert ["open" in seen for seen in envs.step(look)[0]] == [True, True]


@every_mode
def test_none_skips_a_slot(mode):
    envs = shop(2, A, B, autoreset_mode=mode)
    prompts, _ = envs.reset()
    for _ in range(3):
        observations, rewards, terminated, truncated, infos = envs.step([None, call("status", id=11)])
    assert (observations[0], rewards[0], terminated[0], truncated[0]) == (prompts[0], 0, False, False)
    assert infos["_task"].tolist() == [False, True]
    assert [chat.steps for chat in envs.chats] == [0, 3]


def test_next_step_restarts_an_ended_slot_whatever_its_action():
    envs = shop(2, A, A, B, B)
    envs.reset(), envs.step(["No."] * 2)
    _, rewards, terminated, _, infos = envs.step([None, "No."])
    assert infos["task"].tolist() == [B, B] and not rewards.any() and not terminated.any()
    assert histories(envs.scheduler) == {A: [[0.0], [0.0]]}


def test_acting_in_an_ended_slot_is_refused_before_any_slot_acts():
    envs = shop(2, A, B, autoreset_mode=DISABLED)
    envs.reset(), envs.step([None, "No."])
    with pytest.raises(eg.UsageError, match="Slot 1 has no running episode"):
        envs.step([call("cancel", id=11), "Again."])
    assert envs.chats[0].steps == 0


@every_mode
def test_reset_mask_cancels_only_its_slots(mode):
    envs = shop(2, A, B, LONG, autoreset_mode=mode)
    envs.reset()
    before = envs.step([call("cancel", id=11), call("cancel", id=12)])[0]
    after, infos = envs.reset(options={"reset_mask": np.array([False, True])})
    assert after[0] == before[0] and infos["task"].tolist() == [None, LONG]
    envs.step(["Done.", None])
    envs.close()
    assert (histories(envs.scheduler), envs.scheduler.pending) == ({A: [[1.0]]}, [])


def test_named_tasks_are_off_the_record():
    envs = shop(2, A)
    assert envs.reset(options={"task": ["shop/held_out/11", None]})[1]["task"].tolist() == [
        "shop/held_out/11",
        A,
    ]
    envs.step(["No."] * 2)
    assert histories(envs.scheduler) == {A: [[0.0]]}


def test_the_default_scheduler_follows_the_seed_but_is_never_swapped_once_read():
    def tasks(envs, seed):
        return envs.reset(seed=seed)[1]["task"].tolist()

    envs = eg.make_vec(load("shop"), 8)
    assert tasks(envs, 1) == tasks(envs, 1) == tasks(eg.make_vec(load("shop"), 8), 1) != tasks(envs, 2)
    envs.scheduler.block(A)
    assert all(A not in tasks(envs, seed) for seed in range(5))


@pytest.mark.parametrize("mode", [NEXT_STEP, SAME_STEP])
def test_works_under_gymnasiums_vector_wrappers(mode):
    inner = shop(2, A, LONG, autoreset_mode=mode)
    envs = wrappers.DictInfoToList(wrappers.ClipReward(wrappers.RecordEpisodeStatistics(inner), 0, 0.5))
    assert [info["group"] for info in envs.reset()[1]] == [0, 1]
    for _ in range(4):
        _, rewards, _, _, infos = envs.step([chat and expert(chat) for chat in inner.chats])
    assert (rewards[1], infos[1]["episode"]["r"], infos[1]["episode"]["l"]) == (0.5, 1.0, 4)
    assert inner.scheduler.history(LONG) == [[1.0]]


def test_sampled_actions_and_observations_fit_the_batched_spaces():
    envs = shop(3)
    assert envs.reset()[0] in envs.observation_space
    assert envs.step(envs.action_space.sample())[2].all()


def test_an_authors_bug_is_raised_and_scores_nothing():
    envs = shop(2, A, B)
    envs.reset()
    with pytest.raises(eg.SpecError, match=r"handlers.py:\d"):
        envs.step(["No.", call("misbehave", how="raise")])
    assert (histories(envs.scheduler), envs.scheduler.pending) == ({}, [])
    with pytest.raises(eg.UsageError, match=r"Call reset\(\)"):
        envs.step(["No."] * 2)
    assert envs.reset()[1]["_task"].all()


@pytest.mark.parametrize("actions", ["ab", ["a"], ("a", "b", "c"), call("status", id=1), None, eg.Truncate()])
def test_a_batch_of_the_wrong_shape_changes_nothing(actions):
    envs = shop(2)
    envs.reset()
    with pytest.raises(eg.UsageError, match="one per slot"):
        envs.step(actions)
    assert envs.step(["No."] * 2)[2].all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_envs": 0}, "num_envs must be a whole number of at least 1"),
        ({"group_size": 2.5}, "group_size must be"),
        ({"num_envs": 6, "group_size": 4, "autoreset_mode": DISABLED}, "multiple of group_size"),
        ({"autoreset_mode": "same_step"}, "Did you mean 'SameStep'"),
        ({"report": "never"}, "'auto' or 'manual'"),
        ({"scheduler": "uniform"}, "must be an eg.Scheduler"),
        ({"tasks": A}, "list of at least one task id"),
        ({"workers": -1}, "workers must be"),
        ({"backend": "rays"}, "Did you mean 'ray'"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(eg.UsageError, match=message):
        eg.make_vec(load("shop"), **settings)


def test_a_step_leaves_the_cycle_collector_as_it_was():
    envs, usual = shop(2, A, B), gc.get_threshold()
    envs.reset()
    envs.step(["Done.", "Done."])
    envs.reset()
    with pytest.raises(eg.UsageError):
        envs.step([1, 2])
    assert gc.get_threshold() == usual
