from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from minigrid.wrappers import FullyObsWrapper, ImgObsWrapper

import envsched_gym as eg
from examples.minigrid.explore import explore

LEVELS = Path(__file__).parents[2] / "examples" / "minigrid" / "levels.yaml"


@pytest.fixture(scope="module")
def registry():
    return eg.Registry.load(LEVELS)


def test_an_episode_is_that_of_the_level_itself(registry):
    ours, theirs = registry.make(), gym.make("MiniGrid-DoorKey-5x5-v0", size=8)
    ours.reset(seed=4, options={"task": "minigrid/door/8"}), theirs.reset(seed=4)
    for action in np.random.default_rng(0).integers(7, size=50):
        (mine, *rest, _), (other, *same, _) = ours.step(action), theirs.step(action)
        assert mine in ours.observation_space and mine["mission"] == other["mission"]
        assert (mine["image"] == other["image"]).all() and rest == same


def test_the_curriculum_goes_around_minigrids_wrappers(registry):
    env = eg.Curriculum(ImgObsWrapper(registry.make()), eg.Scheduler(registry, "uniform"))
    env.action_space.seed(0)
    returns = {}
    for _ in registry.tasks:
        env.reset()
        ended = False
        while not ended:
            _, reward, terminated, truncated, info = env.step(env.action_space.sample() % 3)
            ended = terminated or truncated
        returns[info["task"]] = [[reward]]
    assert returns == {task.id: env.scheduler.history(task.id) for task in registry.tasks}
    assert any(reward > 0 for [[reward]] in returns.values())


@pytest.mark.parametrize("workers", [0, 2])
def test_a_group_shares_one_random_layout(registry, workers):
    tasks = ["minigrid/door/8"] * 2
    envs = eg.make_vec(registry, 8, group_size=4, tasks=tasks, workers=workers)
    assert envs.reset()[0] in envs.observation_space
    layouts = envs.call("pprint_grid")
    envs.close()
    assert len(set(layouts[:4])) == len(set(layouts[4:])) == 1 and layouts[0] != layouts[4]


def test_whole_grids_of_different_sizes_cannot_share_a_batch(registry):
    with pytest.raises(eg.UsageError, match=r"Incompatible observation spaces: task 'minigrid/empty/6'"):
        eg.make_vec(registry, 2, wrappers=[FullyObsWrapper])


@pytest.mark.filterwarnings("ignore::envsched_gym.scheduling.HealthWarning")
def test_levels_that_the_policy_never_solves_get_fewer_groups_but_some():
    def door_share(strategy):
        groups = explore(strategy, steps=2500)
        assert len(groups) == 12
        return np.mean(["door" in group.task for each in groups.values() for group in each])

    assert door_share(None) < door_share("uniform")
