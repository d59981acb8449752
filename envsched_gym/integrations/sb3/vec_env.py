"""Our vector env in the shape that Stable-Baselines3 expects."""

from collections.abc import Callable, Iterable
from operator import methodcaller
from typing import Any

import gymnasium as gym
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.env_util import is_wrapped
from stable_baselines3.common.vec_env import VecEnv

from envsched_gym.core import Transcript
from envsched_gym.envs import make_vec
from envsched_gym.envs.spaces import AnyText
from envsched_gym.errors import UsageError
from envsched_gym.registry import Registry
from envsched_gym.scheduling import Scheduler

Info = dict[str, Any]
Indices = int | Iterable[int] | None


class CurriculumVecEnv(VecEnv):
    """A `VecEnv` whose slots all take their tasks from one scheduler. `settings` are those of `eg.make_vec`.

    Stable-Baselines3 replaces the return of a "TimeLimit.truncated" episode with its own estimate. That is what
    an unscored episode needs, so it is marked as one. An episode that a verifier failed for its length is not.
    """

    def __init__(self, registry: Registry, num_envs: int | None = None, **settings: Any) -> None:
        if "tasks" in settings:
            raise UsageError("A VecEnv cannot run out of tasks. Use evaluate(model, registry, tasks) instead.")
        self.envs = envs = make_vec(registry, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **settings)
        if isinstance(envs.single_observation_space, AnyText):
            envs.close()
            raise UsageError("Stable-Baselines3 cannot read or write text. Pass wrappers=[eg.NumericView].")
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self._observations: Any = None
        self._actions: Any = None

    @property
    def scheduler(self) -> Scheduler:
        assert self.envs.scheduler is not None
        return self.envs.scheduler

    def reset(self) -> Any:
        """Of the options from `set_options`, only "task" may differ between slots."""
        shared = [{key: value for key, value in each.items() if key != "task"} for each in self._options]
        if any(each != shared[0] for each in shared):
            raise UsageError(f"Only the option 'task' may differ between slots, but they have {self._options}.")
        options = shared[0] | {"task": [each.get("task") for each in self._options]}
        self._observations, infos = self.envs.reset(seed=self._seeds, options=options)
        self.reset_infos = _by_slot(infos, self.num_envs)
        self._reset_seeds()
        self._reset_options()
        return self._observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[Any], NDArray[Any], list[Info]]:
        chats = self.envs.chats
        observations, rewards, terminated, truncated, batched = self.envs.step(self._actions)
        infos, dones = _by_slot(batched, self.num_envs), terminated | truncated
        for slot in dones.nonzero()[0].tolist():
            opening = self.reset_infos[slot] = infos[slot]
            infos[slot] = self._ending(
                chats[slot], opening.pop("final_info"), opening.pop("final_obs"), terminated[slot]
            )
        self._observations = observations
        return observations, rewards.astype("float32"), dones, infos

    def close(self) -> None:
        self.envs.close()

    def has_attr(self, attr_name: str) -> bool:
        return all(self._each(methodcaller("has_wrapper_attr", attr_name), None))

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return self._each(methodcaller("get_wrapper_attr", attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self._each(methodcaller("set_wrapper_attr", attr_name, value), indices)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        return self._each(lambda env: env.get_wrapper_attr(method_name)(*args, **kwargs), indices)

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        """The wrappers of an `entry_point` environment are inside it, around each level, and do not count."""
        return self._each(lambda env: is_wrapped(env, wrapper_class), indices)

    def get_images(self) -> tuple[Any, ...]:
        return self.envs.render()

    def _each(self, function: Callable[[gym.Env[Any, Any]], Any], indices: Indices) -> list[Any]:
        slots = [range(self.num_envs)[index] for index in self._get_indices(indices)]
        results = self.envs.slots.apply(dict.fromkeys(slots, function))
        return [results[slot] for slot in slots]

    def _ending(self, transcript: Transcript, info: Info, observation: Any, terminated: bool) -> Info:
        estimated = not transcript.scored if transcript.ending else not terminated
        if not transcript.scored:  # valued as it stood before its last action, which so gets no blame
            observation = _row(self._observations, transcript.slot)
        return info | {"terminal_observation": observation, "TimeLimit.truncated": estimated}


def _by_slot(batched: Info, size: int) -> list[Info]:
    """From Gymnasium's columns, each with a mask `_key`, to one info per slot."""
    infos: list[Info] = [{} for _ in range(size)]
    for key, column in batched.items():
        if (mask := batched.get(f"_{key}")) is not None:
            values = _by_slot(column, size) if isinstance(column, dict) else _unpack(column)
            for slot in mask.nonzero()[0].tolist():
                infos[slot][key] = values[slot]
    return infos


def _unpack(column: NDArray[Any]) -> Any:
    return column.tolist() if column.ndim == 1 else column


def _row(observations: Any, slot: int) -> Any:
    if isinstance(observations, dict):
        return {key: column[slot] for key, column in observations.items()}
    return observations[slot]
