"""Groups, advantages, transcripts and evaluation in the vector env."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import envsched_gym as eg
from envsched_gym.scheduling.groups import more_rollouts
from tests.envs.helpers import (
    DISABLED,
    LONG,
    NEXT_STEP,
    SAME_STEP,
    A,
    B,
    every_mode,
    expert,
    histories,
    load,
    patchy,
    play_out,
    shop,
    step,
)

HELD_OUT = [f"shop/held_out/{number}" for number in range(11, 16)]


def test_a_synchronous_batch_gives_groups_with_chats_and_advantages():
    envs = shop(4, LONG, A, group_size=2, autoreset_mode=DISABLED)
    long, short = play_out(envs, lambda chat: "No." if chat.slot == 1 else expert(chat))
    assert (long.task, long.rewards.tolist(), long.scored.tolist()) == (LONG, [1, 0], [True, True])
    assert long.advantages == pytest.approx([1, -1]) and short.advantages.tolist() == [0, 0]
    assert [episode.slot for episode in long.episodes + short.episodes] == [0, 1, 2, 3]
    roles = [message["role"] for message in short.episodes[0].messages]
    assert roles == ["system", "user", "assistant", "tool", "assistant"]
    assert "cancelled" in long.episodes[1].verdict
    assert histories(envs.scheduler) == {LONG: [[1.0, 0.0]], A: [[1.0, 1.0]]}
    assert envs.finished_groups() == []


@every_mode
def test_a_group_on_a_randomised_task_has_one_task_one_seed_and_one_start(mode):
    envs = eg.make_vec(load("dice"), 16, group_size=8, autoreset_mode=mode)
    starts = {}
    observations, infos = envs.reset(seed=0)
    for _ in range(30):
        for slot in np.flatnonzero(infos.get("_options", [])):
            starts.setdefault(infos["group"][slot], []).append((infos["task"][slot], *observations[slot]))
        observations, _, ended, _, infos = envs.step(np.ones(16, int))
        if mode is DISABLED and ended.any():
            observations, infos = envs.reset(options={"reset_mask": ended})
    assert len(starts) > 8 and all(len(group) == 8 and len(set(group)) == 1 for group in starts.values())
    assert len({group[0] for group in starts.values()}) == len(starts)


def test_no_slot_idles_while_its_group_finishes():
    envs = shop(3, LONG, group_size=8, autoreset_mode=SAME_STEP)
    envs.reset()
    for _ in range(20):
        step(envs, patchy)
        assert all(envs.chats)
    assert {len(group.rewards) for group in envs.finished_groups()} == {8}


def test_groups_stay_in_neighbouring_slots_under_partial_resets():
    envs = shop(8, group_size=4, autoreset_mode=DISABLED)
    envs.reset()
    for _ in range(20):
        step(envs, patchy)
    seats = {tuple(episode.slot for episode in group.episodes) for group in envs.finished_groups()}
    assert seats == {(0, 1, 2, 3), (4, 5, 6, 7)}


def test_an_early_reset_reports_what_finished_and_cancels_the_rest():
    envs = shop(4, A, B, group_size=2, autoreset_mode=DISABLED)
    envs.reset(), envs.step([None, "No.", None, None]), envs.reset()
    assert histories(envs.scheduler) == {A: [[0.0]]}
    assert [pick.id for pick in envs.scheduler.pending] == [2, 3]


def test_group_ids_are_unique_across_envs_that_share_a_scheduler():
    scheduler = eg.Scheduler(load("shop"))
    both = [eg.make_vec(load("shop"), 4, group_size=2, scheduler=scheduler) for _ in range(2)]
    assert [group for envs in both for group in envs.reset()[1]["group"]] == [0, 0, 1, 1, 2, 2, 3, 3]


def test_manual_reports_wait_for_the_caller_and_are_clipped():
    envs = shop(4, A, B, group_size=2, autoreset_mode=DISABLED, report="manual")
    first, second = play_out(envs, patchy)
    assert (histories(envs.scheduler), len(envs.scheduler.pending)) == ({}, 2)
    with pytest.raises(eg.UsageError, match="has 2 rollouts, but got 1"):
        envs.report(first, [1.0])
    envs.report(first, first.rewards - 0.25)
    envs.scheduler.report(second.pick, second.rewards)
    assert histories(envs.scheduler) == {A: [[0.0, 0.75]], B: [[1.0, 0.0]]}


@every_mode
def test_auto_groups_grow_as_their_rule_says(mode):
    envs = shop(12, group_size="auto", autoreset_mode=mode)
    envs.reset()
    for _ in range(40):
        step(envs, lambda chat: patchy(chat) if "short" in chat.task else expert(chat))
    groups = envs.finished_groups()
    assert len({len(group.rewards) for group in groups}) > 1
    for group in groups:
        size = 0
        while more := more_rollouts(group.rewards[:size].tolist()):
            size += more
        assert size == len(group.rewards)
        assert group.rewards.tolist() in envs.scheduler.history(group.task)


@pytest.mark.parametrize("mode", [NEXT_STEP, SAME_STEP])
@pytest.mark.parametrize(("size", "group_size"), [(1, 1), (3, 2), (16, 1)])
def test_evaluation_plays_each_task_once_and_reports_nothing(mode, size, group_size):
    scheduler = eg.Scheduler(load("shop"))
    tasks = [*HELD_OUT, LONG]
    envs = eg.make_vec(load("shop"), size, group_size=group_size, tasks=tasks, scheduler=scheduler, autoreset_mode=mode)
    assert envs.reset()[0] in envs.observation_space  # these episodes are abandoned, so they are played again
    groups = play_out(envs)
    assert [(group.task, group.rewards.tolist()) for group in groups] == [(task, [1] * group_size) for task in tasks]
    assert not envs.step(["ignored"] * size)[2].any()
    assert (histories(scheduler), scheduler.pending) == ({}, [])


def test_an_evaluation_without_autoreset_is_done_only_after_its_last_batch():
    envs = eg.make_vec(load("shop"), 2, tasks=HELD_OUT, autoreset_mode=DISABLED)
    assert [len(play_out(envs)) for _ in range(2)] == [5, 0]


@pytest.mark.filterwarnings("ignore::envsched_gym.scheduling.HealthWarning")
def test_uncollected_groups_do_not_pile_up():
    envs = eg.make_vec(load("shop"), 512, group_size=512, autoreset_mode=SAME_STEP)
    envs.reset()
    for _ in range(34):
        envs.step([eg.Truncate()] * 512)
    with pytest.warns(UserWarning, match="2 older groups were reported but not kept"):
        assert len(envs.finished_groups()) == 32


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    mode=st.sampled_from([NEXT_STEP, SAME_STEP, DISABLED]),
    group_size=st.sampled_from([1, 2, 4, "auto"]),
    moves=st.lists(st.tuples(st.booleans(), st.lists(st.booleans(), min_size=4, max_size=4)), max_size=25),
)
def test_every_ended_episode_counts_once_whatever_is_skipped_or_reset(mode, group_size, moves):
    scheduler = eg.Scheduler(load("shop"), "uniform")
    envs = eg.make_vec(load("shop"), 4, group_size=group_size, scheduler=scheduler, autoreset_mode=mode)
    envs.reset()
    ended = Counter()
    for is_reset, mask in moves:
        if is_reset:
            envs.reset(options={"reset_mask": np.array(mask)})
        for _ in range(2):
            chats = envs.chats
            actions = [patchy(chat) if chat and acts else None for chat, acts in zip(chats, mask, strict=True)]
            _, rewards, terminated, _, _ = envs.step(actions)
            ended.update((chats[slot].task, rewards[slot]) for slot in np.flatnonzero(terminated))
    envs.close()
    told = [(task, reward) for task, groups in histories(scheduler).items() for each in groups for reward in each]
    assert (Counter(told), scheduler.pending) == (ended, [])


def test_a_pick_that_a_checkpoint_issues_again_while_it_runs_counts_once():
    envs = shop(2, A, B, autoreset_mode=SAME_STEP)
    envs.reset()
    envs.scheduler.load_state_dict(envs.scheduler.state_dict())
    envs.step(["No.", None])
    assert [chat.task for chat in envs.chats] == [B, B]
    envs.step(["No.", "No."])
    assert histories(envs.scheduler) == {A: [[0.0]], B: [[0.0]]}
