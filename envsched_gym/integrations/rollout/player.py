"""Keeping a bounded number of a dispatcher's rollouts under way."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from concurrent.futures import ThreadPoolExecutor

from envsched_gym.errors import UsageError
from envsched_gym.integrations.rollout.model import Connection, ServedModel, ServerError
from envsched_gym.integrations.rollout.trajectory import Trajectory, play
from envsched_gym.registry import Registry
from envsched_gym.scheduling import Dispatcher, Rollout, RolloutGroup
from envsched_gym.sources.sql.environment import SqlEnvironment

Group = RolloutGroup[Trajectory]

_DOUBTED_GROUPS = 4  # so many can fail together through their own fault, such as prompts that are too long


def playable(registry: Registry) -> dict[str, SqlEnvironment]:
    """Refuse now what would otherwise stop the run at some later pick."""
    environments = {}
    for name, environment in registry.environments.items():
        if not isinstance(environment, SqlEnvironment):
            raise UsageError(f"{name} declares no tools, so a served model cannot play it. Leave it out.")
        for task in {task.template: task for task in environment.tasks}.values():
            environment.start(task)  # which needs a judge, if the task does
        environments[name] = environment
    return environments


class Player:
    """Plays once.

    A rollout whose request failed is held back until the server answers another. Then it is unscored. If
    failures pile up instead, the run stops with their groups still open, so an outage does not use up the run.
    """

    def __init__(self, registry: Registry, model: ServedModel, dispatcher: Dispatcher[Trajectory]) -> None:
        self._registry = registry
        self._environments = playable(registry)
        self._dispatcher = dispatcher
        self._concurrency = model.concurrency
        self._connection = Connection(model)
        self._waiters = ThreadPoolExecutor(model.concurrency, "envsched-verdict")
        self._running: dict[asyncio.Task[Trajectory], Rollout] = {}
        self._ended: asyncio.Queue[asyncio.Task[Trajectory]] = asyncio.Queue()
        self._held: dict[Rollout, Trajectory] = {}
        self._held_since = 0
        """The connection's count of replies when the last of them failed."""
        self._unstarted = 0

    async def groups(self, count: int) -> AsyncGenerator[Group]:
        """Each group as it closes. If this ends early, the picks of open groups are left pending."""
        self._unstarted = count
        try:
            while self._fill() or self._held:
                ready = self._collect(await self._ended.get()) if self._running else self._release()
                for rollout, trajectory in ready:
                    if group := self._dispatcher.finish(rollout, trajectory.outcome, trajectory):
                        yield group
        finally:
            for job in self._running:
                job.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
            self._waiters.shutdown(wait=False, cancel_futures=True)
            await self._connection.close()

    def _fill(self) -> int:
        """Start rollouts while there is room, and say how many are under way."""
        while len(self._running) < self._concurrency and (self._dispatcher.waiting or self._unstarted > 0):
            if not (issued := self._dispatcher.issue(1)):
                break
            [rollout] = issued
            self._unstarted -= rollout.index == 0
            task = self._registry.task(rollout.pick.task)
            job = asyncio.create_task(play(self._environments[task.env], task, self._connection, self._waiters))
            job.add_done_callback(self._ended.put_nowait)
            self._running[job] = rollout
        return len(self._running)

    def _collect(self, job: asyncio.Task[Trajectory]) -> Iterator[tuple[Rollout, Trajectory]]:
        """The rollouts that can be finished, now that this job has ended."""
        rollout, trajectory = self._running.pop(job), job.result()
        if self._held and self._connection.replies > self._held_since:
            yield from self._release()
        if trajectory.error is None:
            yield rollout, trajectory
            return
        self._held[rollout], self._held_since = trajectory, self._connection.replies
        if len(self._held) > self._concurrency and len({each.pick.id for each in self._held}) > _DOUBTED_GROUPS:
            raise self._outage()

    def _release(self) -> Iterator[tuple[Rollout, Trajectory]]:
        if not self._connection.replies:
            raise self._outage()
        held, self._held = self._held, {}
        return iter(held.items())

    def _outage(self) -> ServerError:
        *_, last = self._held.values()
        return ServerError(
            f"{self._connection.model.base_url} failed {len(self._held):,} rollouts in a row, so the run has stopped. "
            f"The last failure: {last.error}"
        )
