"""The curriculum for a single env."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NoReturn

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils import RecordConstructorArgs

from envsched_gym.core import Ticket, Transcript
from envsched_gym.envs.recorder import Recorder, Transition
from envsched_gym.errors import UsageError
from envsched_gym.scheduling import Dispatcher, Scheduler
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
        block_all(scheduler, left_out_of(env))
        self._dispatcher: Dispatcher[Transcript] = Dispatcher(scheduler, group_size)
        self._recorder = Recorder(env)
        self._ticket: Ticket | None = None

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
        [self._ticket] = [ticket] = self._dispatcher.issue()
        if seed is None or self._dispatcher.group_size != 1:
            seed = ticket.seed
        try:
            return self._recorder.reset(seed, {**(options or {}), "task": ticket.task})
        except BaseException:
            self._cancel()
            raise

    def step(self, action: Any) -> Transition:
        if (ticket := self._ticket) is None:
            observation, reward, terminated, truncated, info = self.env.step(action)
            return observation, float(reward), terminated, truncated, info
        transition = self._recorder.step(action)
        self._dispatcher.follow(ticket, self._recorder.transcript)
        if self._recorder.transcript.done:
            self._ticket = None
        return transition

    def close(self) -> None:
        self._ticket = None
        self._dispatcher.cancel_all()
        super().close()

    def _cancel(self) -> None:
        if self._ticket:
            self._dispatcher.cancel(self._ticket)
            self._ticket = None

    def __getstate__(self) -> NoReturn:
        raise UsageError(
            "A Curriculum cannot be pickled or copied, since each copy would keep a history of its own. "
            "Use eg.make_vec(registry, num_envs, workers=N), which keeps one scheduler for all workers."
        )


def left_out_of(env: gym.Env[Any, Any]) -> Mapping[str, str]:
    """The tasks that a wrapper such as `NumericView` says that it cannot play, with the reasons."""
    found = env.get_wrapper_attr("left_out") if env.has_wrapper_attr("left_out") else {}
    return found if isinstance(found, Mapping) else {}


def block_all(scheduler: Scheduler, reasons: Mapping[str, str]) -> None:
    for task in sorted(reasons.keys() & scheduler.ids) if reasons else ():
        scheduler.block(task, reasons[task])
