import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import envsched_gym as eg
from tests.envs.helpers import DISABLED, SAME_STEP, histories, in_order, load, play_out

TASKS = [f"dice/roll/{steps}" for steps in (1, 2, 3, 4)]


def declare(tmp_path, *tasks):
    lines = "".join(f"  task{number}: {task}\n" for number, task in enumerate(tasks))
    (tmp_path / "env.yaml").write_text(f"name: levels\ntasks:\n{lines}")
    return eg.Registry.load(tmp_path)


def test_passes_check_env_with_bounds_that_hold_every_task():
    env = load("dice").make()
    check_env(env)
    assert env.observation_space == gym.spaces.Box(0, 4, (2,), np.float64)


def test_each_task_gets_its_kwargs_the_seed_and_the_other_options():
    env = load("dice").make(render_mode="ansi")
    observation, info = env.reset(seed=5, options={"task": TASKS[2], "level": 2})
    assert observation == pytest.approx(np.random.default_rng(5).random(2) * 3)
    assert info == {"task": TASKS[2], "options": "{'level': 2}"}
    assert (env.unwrapped.pay, env.render()) == (-9, "3 left")


def test_returns_are_scaled_and_clipped_for_the_scheduler_alone():
    envs = eg.make_vec(load("dice"), 4, scheduler=in_order(load("dice"), *TASKS), autoreset_mode=DISABLED)
    assert [group.rewards[0] for group in play_out(envs, lambda chat: 1)] == [5, 40, -27, 0]
    assert list(histories(envs.scheduler).values()) == [[[0.75]], [[1.0]], [[0.0]], [[0.5]]]


def test_the_curriculum_passes_rewards_through():
    env = eg.Curriculum(load("dice").make(), in_order(load("dice"), TASKS[1]))
    env.reset()
    assert [env.step(1)[1], env.step(1)[1]] == [20, 20]
    assert histories(env.scheduler) == {TASKS[1]: [[1.0]]}


def test_a_return_that_is_not_finite_is_an_error_and_reaches_no_task():
    envs = eg.make_vec(load("dice"), wrappers=[lambda env: gym.wrappers.TransformReward(env, lambda _: np.inf)])
    envs.reset()
    with pytest.raises(eg.UsageError, match="inf, which is not finite"):
        for _ in range(4):
            envs.step([0])
    assert histories(envs.scheduler) == {}


def test_wrapped_slots_have_batched_spaces_and_answer_calls():
    def as_dict(env):
        space = gym.spaces.Dict(roll=env.observation_space)
        return gym.wrappers.TransformObservation(env, lambda roll: {"roll": roll}, space)

    envs = eg.make_vec(load("dice"), 6, tasks=TASKS, wrappers=[as_dict], autoreset_mode=SAME_STEP)
    assert envs.action_space == gym.spaces.MultiDiscrete([2] * 6)
    first, _ = envs.reset()
    second, *_, infos = envs.step(envs.action_space.sample())
    assert first in envs.observation_space and not np.shares_memory(first["roll"], second["roll"])
    assert infos["final_obs"][0] in envs.single_observation_space
    assert np.stack(envs.call("action_masks"))[:4, 1].tolist() == [False, True, True, True]
    envs.set_attr("note", list("abcdef"))
    assert envs.get_attr("note") == tuple("abcdef")


def test_an_integer_in_the_first_slot_does_not_round_the_others_infos():
    envs = eg.make_vec(load("dice"), 2, tasks=TASKS)
    envs.reset()
    assert envs.step([0, 0])[4]["share"].tolist() == [0, 0.25]


@pytest.mark.parametrize(
    ("other", "kind"),
    [("{entry_point: CartPole-v1}", "action"), ("{entry_point: FrozenLake8x8-v1}", "observation")],
)
def test_incompatible_spaces_name_both_tasks(tmp_path, other, kind):
    registry = declare(tmp_path, "{entry_point: FrozenLake-v1}", other)
    for make in (registry.make, lambda: eg.make_vec(registry, 2)):
        with pytest.raises(eg.UsageError, match=f"Incompatible {kind} spaces.*task1.*task0"):
            make()


def test_wrappers_can_even_spaces_out(tmp_path):
    def widen(env):
        return gym.wrappers.TransformObservation(env, int, gym.spaces.Discrete(64))

    registry = declare(tmp_path, "{entry_point: FrozenLake-v1}", "{entry_point: FrozenLake8x8-v1}")
    assert eg.make_vec(registry, 2, wrappers=[widen]).reset()[0].tolist() == [0, 0]


def test_declared_and_external_environments_do_not_mix():
    registry = load("shop", "dice")
    for make in (registry.make, lambda: eg.make_vec(registry, 2)):
        with pytest.raises(eg.UsageError, match=r"Incompatible spaces: 'shop' is declared.*'dice'"):
            make()
    assert eg.make_vec(registry, 2, scheduler=eg.Scheduler(registry.subset(["dice"]))).reset()[0].shape == (
        2,
        2,
    )


def test_an_attribute_that_is_set_holds_for_later_tasks():
    envs = eg.make_vec(load("dice"), tasks=TASKS)
    envs.set_attr("pay", 1)
    assert [group.rewards[0] for group in play_out(envs, lambda chat: 1)] == [1, 2, 3, 4]


def test_an_envs_own_info_keys_are_not_taken_for_a_verdict():
    class Football(gym.Wrapper):
        def step(self, action):
            return *self.env.step(action)[:4], {"scored": False, "guessed": "left", "messages": 3}

    envs = eg.make_vec(load("dice"), scheduler=in_order(load("dice"), TASKS[0]), wrappers=[Football])
    envs.reset(), envs.step([1])
    assert histories(envs.scheduler) == {TASKS[0]: [[0.75]]}


@pytest.mark.parametrize("name", ["CartPole-v1", "Taxi-v4"])
@pytest.mark.filterwarnings("ignore::envsched_gym.HealthWarning")
def test_returns_are_told_apart_where_no_range_is_declared(declare, name):
    registry = declare(f"name: c\nentry_point: {name}\nmax_steps: 30\ntasks: {{t: {{}}}}")
    envs = eg.make_vec(registry, 4, group_size=4)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(200):
        envs.step(envs.action_space.sample())
    returns = envs.finished_groups()[-1].rewards
    low, high = envs.scheduler.reward_range("c/t")
    assert len(set(returns)) > 1 and envs.scheduler.history("c/t")[-1] == pytest.approx((returns - low) / (high - low))
    resumed = eg.Scheduler(registry)
    resumed.load_state_dict(envs.scheduler.state_dict())
    assert resumed.reward_range("c/t") == (low, high)
