import pickle
import warnings

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

import envsched_gym as eg
from tests.envs.helpers import FIXTURES, LONG, A, call, load


@pytest.mark.parametrize("name", ["shop", None])
def test_passes_check_env_without_a_warning(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(load("shop").make(name))


def test_reset_info_has_what_an_agent_may_see_and_no_more():
    observation, info = load("shop").make().reset(options={"task": "shop/held_out/11"})
    assert observation == "What did order 11 hold?"
    assert info.keys() == {"task", "instructions", "tools", "messages"}
    assert [tool["function"]["name"] for tool in info["tools"]] == ["status", "cancel", "misbehave"]
    assert [message["content"] for message in info["messages"]] == [info["instructions"], observation]
    assert "brûlée" not in str(info)


def test_only_the_last_step_has_a_verdict():
    env = load("shop").make()
    env.reset(options={"task": A})
    observation, *flags, info = env.step([call("status", id=11), call("cancel", id=99)])
    assert "crème brûlée" in observation and observation in env.observation_space
    assert (flags, info["task"], info["errors"]) == ([0.0, False, False], A, 1)
    assert info.keys() == {"task", "errors", "messages"}
    _, *flags, info = env.step("Done.")
    assert (flags, info["scored"]) == ([0.0, True, False], True)
    assert "cancelled" in info["verdict"]


@pytest.mark.parametrize("actions", [[eg.Truncate()], [call("cancel", id=11)] * 5])
def test_running_out_is_a_scored_failure(actions):
    env = load("shop").make()
    env.reset(options={"task": A})
    for action in actions:
        assert action in env.action_space
        _, *flags, info = env.step(action)
    assert (flags, info["scored"]) == ([0.0, False, True], True)


def test_a_plain_reset_draws_every_training_task_with_its_own_generator():
    def draws(seed):
        env = load("shop").make()
        return [env.reset(seed=None if count else seed)[1]["task"] for count in range(200)]

    assert draws(1) == draws(1) != draws(2)
    assert set(draws(1)) == {task.id for task in load("shop").tasks if task.split == "train"}


def test_a_pickled_env_carries_on_by_itself():
    env = load("shop").make()
    env.reset(options={"task": A})
    env.step(call("cancel", id=11))
    assert pickle.loads(pickle.dumps(env)).step("Done.")[1] == env.step("Done.")[1] == 1.0


def test_mistakes_in_use_name_the_fix():
    env = load("shop").make()
    with pytest.raises(eg.UsageError, match=r"Call reset\(\)"):
        env.step("Hello.")
    with pytest.raises(KeyError, match="Did you mean 'shop/long/11'"):
        env.reset(options={"task": "shop/lung/11"})
    with pytest.raises(eg.UsageError, match="Did you mean 'task'"):
        env.reset(options={"task_id": A})
    with pytest.raises(KeyError, match="Did you mean 'shop'"):
        load("shop").make("shops")
    with pytest.raises(eg.UsageError, match="'dice/roll/1' is not in 'shop'"):
        load("shop", "dice").make("shop").reset(options={"task": "dice/roll/1"})


def test_a_task_table_cannot_be_played_but_does_not_stop_the_rest(tmp_path):
    (tmp_path / "tasks.jsonl").write_text('{"env": "sums", "task": "one", "prompt": "1 + 1?"}')
    mixed = eg.Registry.load(tmp_path, FIXTURES / "shop")
    assert mixed.make().reset(seed=0)[1]["task"].startswith("shop/")
    for make in (lambda: mixed.make("sums"), lambda: eg.make_vec(mixed), eg.Registry.load(tmp_path).make):
        with pytest.raises(eg.UsageError, match="'sums' is a task table"):
            make()


def test_text_through_async_vector_env_is_intact_or_refused():
    def play(envs):
        prompts, _ = envs.reset(options={"task": LONG})
        results = envs.step([call("status", id=11), call("status", id=0)])[0]
        envs.close()
        return prompts, results

    makers = [load("shop").make] * 2
    assert play(gym.vector.AsyncVectorEnv(makers, shared_memory=False)) == play(gym.vector.SyncVectorEnv(makers))
    with pytest.raises(ValueError, match="shared_memory"):
        gym.vector.AsyncVectorEnv(makers)
