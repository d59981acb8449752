"""The curriculum for a single env."""

from dataclasses import replace
from typing import Any, NoReturn

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import RecordConstructorArgs

from envsched_gym.envs.chat_env import Transition
from envsched_gym.envs.transcript import Transcript
from envsched_gym.errors import UsageError
from envsched_gym.scheduling import Dispatcher, Rollout, Scheduler
from envsched_gym.scheduling.dispatcher import GroupSize


class Curriculum(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Asks the scheduler for a task before each reset, and reports each episode's return.

    `env` is any env or wrapper stack that plays the task in `options["task"]`. `group_size` episodes in a row
    share a task and a seed. An episode abandoned by a reset is cancelled. One whose task the caller names
    in `options` is played off the record.
    """

    def __init__(self, env: gym.Env[Any, Any], scheduler: Scheduler, group_size: GroupSize = 1) -> None:
        RecordConstructorArgs.__init__(self, scheduler=scheduler, group_size=group_size)
        gym.Wrapper.__init__(self, env)
        self.scheduler = scheduler
        self._dispatcher: Dispatcher[None] = Dispatcher(scheduler, group_size)
        self._playing: tuple[Rollout, Transcript] | None = None

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]  # read-only, as in gym.Wrapper
        """Marked nondeterministic, since a reset depends on earlier episodes as well as on its seed."""
        spec = super().spec
        return spec and replace(spec, nondeterministic=True)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`seed` replaces the pick's seed, except in groups, whose episodes must share one."""
        self._cancel()
        if options and options.get("task") is not None:
            return self.env.reset(seed=seed, options=options)
        [rollout] = self._dispatcher.issue()
        if seed is None or self._dispatcher.group_size != 1:
            seed = rollout.pick.seed
        try:
            observation, info = self.env.reset(seed=seed, options={**(options or {}), "task": rollout.pick.task})
            self._playing = rollout, Transcript.begin(rollout.pick.task, 0, info)
        except BaseException:
            self._dispatcher.cancel(rollout)
            raise
        return observation, info

    def step(self, action: Any) -> Transition:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._playing:
            rollout, transcript = self._playing
            transcript.add(float(reward), info)
            if terminated or truncated:
                self._dispatcher.finish(rollout, transcript.end(info), None)
                self._playing = None
        return observation, float(reward), terminated, truncated, info

    def close(self) -> None:
        self._playing = None
        self._dispatcher.cancel_all()
        super().close()

    def _cancel(self) -> None:
        if self._playing:
            self._dispatcher.cancel(self._playing[0])
            self._playing = None

    def __getstate__(self) -> NoReturn:
        raise UsageError(
            "A Curriculum cannot be pickled or copied, since each copy would keep a history of its own. "
            "Use eg.make_vec(registry, num_envs, workers=N), which keeps one scheduler for all workers."
        )
