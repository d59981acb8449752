import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

import envsched_gym as eg
from envsched_gym.integrations.sb3 import CurriculumLogger, CurriculumVecEnv, evaluate
from tests.envs.helpers import histories, in_order, load

DICE, SHOP = load("dice"), load("shop")
ONE, TWO, THREE = (f"dice/roll/{steps}" for steps in (1, 2, 3))


def dice(size, *tasks, **settings):
    return CurriculumVecEnv(DICE, size, scheduler=in_order(DICE, *tasks), **settings)


def as_dict(env):
    return gym.wrappers.TransformObservation(
        env, lambda seen: {"roll": seen}, gym.spaces.Dict(roll=env.observation_space)
    )


class Outage(gym.Wrapper):
    def reset(self, **arguments):
        self.transcript = eg.Transcript("dice")
        return self.env.reset(**arguments)

    def step(self, action):
        self.transcript.ending = eg.Verdict(0, "The judge is down.", scored=False)
        return self.env.step(action)


@pytest.mark.parametrize("workers", [0, 2])
def test_it_steps_as_sb3s_own_vec_env_does(workers):
    wrappers = [lambda env: gym.wrappers.TimeLimit(env, 3)]
    ours = CurriculumVecEnv(DICE, 3, scheduler=eg.Scheduler(DICE, "uniform"), wrappers=wrappers, workers=workers)
    scheduler = eg.Scheduler(DICE, "uniform")
    theirs = DummyVecEnv([lambda: eg.Curriculum(DICE.make(wrappers=wrappers), scheduler)] * 3)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    cut_short = 0
    for actions in np.random.default_rng(0).integers(2, size=(40, 3)):
        mine, other = ours.step(actions), theirs.step(actions)
        for info in mine[3] + ours.reset_infos:
            info.pop("group", None)
        for info in mine[3]:
            cut_short += info.setdefault("TimeLimit.truncated", False)
        np.testing.assert_equal(mine, other)
        assert ours.reset_infos == theirs.reset_infos
    assert cut_short and histories(ours.scheduler) == histories(scheduler)
    ours.close()


def test_each_return_reaches_its_own_task():
    envs = VecMonitor(dice(1, ONE, THREE))
    envs.reset()
    infos = [envs.step(np.array([1]))[3][0] for _ in range(4)]
    assert [(info["task"], info["episode"]["r"]) for info in infos if "episode" in info] == [(ONE, 5), (THREE, -27)]
    assert histories(envs.scheduler) == {ONE: [[0.75]], THREE: [[0.0]]}


def test_an_episode_that_a_verifier_fails_is_not_bootstrapped():
    envs = CurriculumVecEnv(SHOP, 1, wrappers=[eg.NumericView])
    envs.reset()
    _, rewards, dones, [info] = envs.step(np.array([envs.action_space.n - 1]))
    assert dones[0] and rewards[0] == 0 and info["scored"] and not info["TimeLimit.truncated"]


@pytest.mark.parametrize("wrappers", [[Outage], [Outage, as_dict]])
def test_an_unscored_episode_is_bootstrapped_from_before_its_last_action(wrappers):
    envs = dice(1, ONE, wrappers=wrappers)
    before = envs.reset()
    [info] = envs.step(np.array([0]))[3]
    assert info["TimeLimit.truncated"] and not histories(envs.scheduler)
    np.testing.assert_equal(info["terminal_observation"], {"roll": before["roll"][0]} if wrappers[1:] else before[0])


@pytest.mark.parametrize("workers", [0, 2])
def test_attributes_and_methods_reach_the_chosen_slots(workers):
    envs = dice(3, ONE, TWO, THREE, workers=workers, render_mode="ansi")
    envs.reset()
    envs.set_attr("left", 0, indices=1)
    assert envs.get_attr("left") == [1, 0, 3] and envs.env_method("render", indices=[-1, 0]) == ["3 left", "1 left"]
    assert is_masking_supported(envs) and get_action_masks(envs)[:, 1].tolist() == [True, False, True]
    assert not envs.has_attr("nothing") and envs.render_mode == "ansi"
    envs.close()


def test_it_knows_its_wrappers():
    envs = CurriculumVecEnv(SHOP, 2, wrappers=[eg.NumericView])
    assert envs.env_is_wrapped(eg.NumericView) == [True, True] and envs.env_is_wrapped(Outage, 0) == [False]


def test_options_last_for_one_reset():
    envs = dice(2, ONE, TWO, ONE)
    envs.set_options([{"task": THREE}, {}])
    envs.reset()
    assert [info["task"] for info in envs.reset_infos] == [THREE, ONE]
    envs.reset()
    assert THREE not in [info["task"] for info in envs.reset_infos]
    envs.set_options([{"level": 1}, {"level": 2}])
    with pytest.raises(eg.UsageError, match="Only the option 'task' may differ"):
        envs.reset()


def test_the_models_seed_reaches_a_default_scheduler():
    def picks(seed):
        envs = CurriculumVecEnv(SHOP, 8, wrappers=[eg.NumericView])
        MaskablePPO("MlpPolicy", envs, seed=seed).get_env().reset()
        return [info["task"] for info in envs.reset_infos]

    assert picks(1) == picks(1) != picks(2)


def test_what_sb3_cannot_use_is_refused():
    with pytest.raises(eg.UsageError, match=r"Pass wrappers=\[eg.NumericView\]"):
        CurriculumVecEnv(SHOP, 2)
    with pytest.raises(eg.UsageError, match=r"Use evaluate\("):
        CurriculumVecEnv(DICE, 2, tasks=[ONE])


def test_metrics_go_through_the_models_logger(tmp_path):
    envs = VecNormalize(dice(2, wrappers=[as_dict]))
    model = PPO("MultiInputPolicy", envs, n_steps=32, n_epochs=1, seed=0)
    model.set_logger(configure(str(tmp_path), ["stdout", "csv"]))
    model.learn(64, callback=CurriculumLogger())
    names, values = (line.split(",") for line in (tmp_path / "progress.csv").read_text().splitlines())
    logged = dict(zip(names, map(float, values), strict=True))
    assert logged["curriculum/rollouts"] == envs.scheduler.metrics()["rollouts"] > 0
    assert logged["curriculum/share/dice"] == 1


def test_evaluation_gives_each_tasks_return_and_sees_what_the_model_saw():
    model = PPO("MlpPolicy", VecNormalize(dice(2), clip_obs=0.001), seed=0)
    seen = []
    model.predict = lambda observations, deterministic: (seen.append(observations) or np.ones(32, int), None)
    assert evaluate(model, DICE, [ONE, TWO, ONE]) == {ONE: 5, TWO: 40}
    assert np.abs(seen).max() <= 0.0011 and not histories(model.get_env().scheduler)
    assert evaluate(model, DICE, [ONE], wrappers=[Outage]) == {}
