"""The envs behind a vector env's slots, in one process."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import gymnasium as gym

from envsched_gym.chat.overlap import overlapping
from envsched_gym.core import Transcript
from envsched_gym.envs.recorder import Opening, Recorder, Transition

MakeEnv = Callable[[], gym.Env[Any, Any]]
ResetArguments = tuple[int | None, dict[str, Any]]
"""The seed and the options of a reset."""


class Slots(Protocol):
    """Envs by slot number. Each method takes one request per slot, and answers in the same order."""

    transcripts: dict[int, Transcript]
    """Of each slot's latest episode. A step changes it in place."""

    def reset(self, starts: Mapping[int, ResetArguments]) -> Mapping[int, Opening]: ...

    def step(self, actions: Mapping[int, Any]) -> Mapping[int, Transition | None]:
        """None for a slot whose episode was lost with its worker."""

    def apply(self, functions: Mapping[int, Callable[[gym.Env[Any, Any]], Any]]) -> Mapping[int, Any]: ...

    def close(self) -> None: ...


class LocalSlots:
    """`Slots` in this process. Each worker holds one of these for its share."""

    def __init__(self, make_env: MakeEnv, slots: Iterable[int]) -> None:
        self.transcripts: dict[int, Transcript] = {}
        self._recorders = {slot: Recorder(make_env(), slot) for slot in slots}

    def reset(self, starts: Mapping[int, ResetArguments]) -> dict[int, Opening]:
        openings = {slot: self._recorders[slot].reset(*arguments) for slot, arguments in starts.items()}
        self.transcripts |= {slot: self._recorders[slot].transcript for slot in starts}
        return openings

    def step(self, actions: Mapping[int, Any]) -> dict[int, Transition]:
        return overlapping(lambda slot, action: self._recorders[slot].step(action), actions)

    def apply(self, functions: Mapping[int, Callable[[gym.Env[Any, Any]], Any]]) -> dict[int, Any]:
        return {slot: function(self._recorders[slot].env) for slot, function in functions.items()}

    def close(self) -> None:
        for recorder in self._recorders.values():
            recorder.env.close()
