"""Keeps a scheduler in one piece: one thread at a time, and one process."""

import os
import threading

from envsched_gym.errors import UsageError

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
