"""Keeping Python's cycle collector out of a batch's way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 50_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Within the block, the collector waits for this many new objects, in the whole process.

    A step of hundreds of slots makes thousands of messages that outlive it. At its usual threshold the collector
    takes those for a growing heap, and walks all of it every few steps.
    """
    usual = gc.get_threshold()
    if not 0 < usual[0] < _NEW_OBJECTS:  # the program's own choice, or another thread's block
        yield
        return
    gc.set_threshold(_NEW_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
