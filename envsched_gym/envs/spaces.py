"""Spaces of free text, and the one space that several environments can share."""

import string
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from envsched_gym.core import Reply, Truncate

_LETTERS = list(string.ascii_letters + " ")


class AnyText(spaces.Space[Any]):
    """Every string.

    Gymnasium's `Text` refuses most real text, and `AsyncVectorEnv` silently garbles it in shared memory.
    This space is unknown there, so it fails loudly unless `shared_memory=False`.
    """

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(self.np_random.choice(_LETTERS, self.np_random.integers(1, 33)))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class AnyAction(AnyText):
    """Model text, its token ids, a call, a list of calls, an assistant message or `Truncate()`. Samples are replies."""

    def contains(self, x: Any) -> bool:
        return (
            isinstance(x, str | Mapping | list | tuple | Truncate | Reply)
            or hasattr(x, "model_dump")
            or getattr(x, "ndim", 0) == 1
        )


def shared_space(a: spaces.Space[Any], b: spaces.Space[Any]) -> spaces.Space[Any] | None:
    """A space that holds the observations of both, or None if they could not share a batch.

    Only the bounds of boxes may differ, and which strings a text space allows (such as Minigrid's missions).
    """
    if _is_text(a) and _is_text(b):
        return AnyText()
    if isinstance(a, spaces.Box) and isinstance(b, spaces.Box) and (a.shape, a.dtype) == (b.shape, b.dtype):
        return spaces.Box(np.minimum(a.low, b.low), np.maximum(a.high, b.high), dtype=a.low.dtype.type)
    if isinstance(a, spaces.Dict) and isinstance(b, spaces.Dict) and a.keys() == b.keys():
        parts = _shared_parts(list(a.values()), [b[key] for key in a])
        return None if parts is None else spaces.Dict(list(zip(a, parts, strict=True)))
    if isinstance(a, spaces.Tuple) and isinstance(b, spaces.Tuple) and len(a) == len(b):
        parts = _shared_parts(a.spaces, b.spaces)
        return None if parts is None else spaces.Tuple(parts)
    return a if a == b else None


def _shared_parts(a: Sequence[spaces.Space[Any]], b: Sequence[spaces.Space[Any]]) -> list[spaces.Space[Any]] | None:
    parts = [part for part in map(shared_space, a, b) if part is not None]
    return parts if len(parts) == len(a) else None


def _is_text(space: spaces.Space[Any]) -> bool:
    return isinstance(space, AnyText) or (space.dtype is not None and space.dtype.kind == "U")
