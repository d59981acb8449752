"""What keeps a scheduler in one piece: one thread at a time, one process, and no interrupt halfway through a change."""

import _signal  # what `signal` wraps in enums, which would double the time of a report
import os
import signal
import threading
from types import FrameType
from typing import Any

from envsched_gym.errors import UsageError

_STOPPING = [
    int(getattr(signal, name)) for name in ("SIGINT", "SIGTERM", "SIGALRM", "SIGUSR1") if hasattr(signal, name)
]

ONE_PROCESS = (
    "A scheduler lives in one process, because a copy would silently keep a history of its own. Use "
    "eg.make_vec(..., workers=N), which keeps one scheduler in the driver, or send picks to your workers and "
    "report their rewards from the driver. For a checkpoint, use save() or state_dict()."
)


class ProcessLock:
    """A re-entrant lock that refuses to work in a forked child."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        if os.getpid() != self._pid:
            raise UsageError(f"This scheduler was forked into another process. {ONE_PROCESS}")
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


class SignalsDeferred:
    """Puts off the Python handlers that may raise, until the block ends. A second signal is handled at once."""

    def __enter__(self) -> None:
        self._handlers: dict[int, Any] = {}
        self._caught: tuple[int, FrameType | None] | None = None
        self._inside = False
        for number in _STOPPING if threading.current_thread() is threading.main_thread() else ():
            if callable(handler := _signal.getsignal(number)):
                self._handlers[number] = handler
                _signal.signal(number, self._catch)
        self._inside = True

    def __exit__(self, *_: object) -> None:
        self._inside = False
        self._restore()
        if self._caught:
            self._handlers[self._caught[0]](*self._caught)

    def _catch(self, number: int, frame: FrameType | None) -> None:
        if self._inside and not self._caught:
            self._caught = number, frame
            return
        self._restore()
        self._handlers[number](number, frame)

    def _restore(self) -> None:
        for number, handler in self._handlers.items():
            _signal.signal(number, handler)
