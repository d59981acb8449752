"""The two ends of a worker, whatever carries its messages."""

from collections.abc import Iterable
from typing import Any, Protocol

from envsched_gym.envs.vector.slots import LocalSlots, MakeEnv
from envsched_gym.errors import EnvSchedError


class WorkerDiedError(EnvSchedError, RuntimeError):
    """A worker's process is gone. Callers see this only if its replacement dies too before it is ready."""


class Worker(Protocol):
    """The driver's handle on a `Host` in another process."""

    @property
    def pid(self) -> int | None: ...

    def submit(self, method: str, *args: Any) -> None:
        """Start `Host.run` without waiting. This works on a dead worker too."""

    def result(self) -> Any:
        """Wait for the latest request. Raises what it raised, or `WorkerDiedError`."""

    def stop(self) -> None: ...


class Host:
    """Lives in the worker. Its envs are made by a request, so that a failure there reaches the driver."""

    def run(self, method: str, *args: Any) -> Any:
        return self._open(*args) if method == "open" else getattr(self._slots, method)(*args)

    def _open(self, make_env: MakeEnv, slots: Iterable[int]) -> None:
        self._slots = LocalSlots(make_env, slots)
