"""Which rollout sits in which slot of a vector env."""

import warnings
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from envsched_gym.envs.transcript import Transcript
from envsched_gym.scheduling import Dispatcher, Playlist, Rollout, RolloutGroup


class Seating:
    """Seats the dispatcher's rollouts, follows their episodes, and keeps the groups that they complete.

    A free slot takes the next rollout of any group. With `block` set, each group stays within one block of
    that many neighbouring slots instead. At most `keep` finished groups wait to be collected.
    """

    def __init__(self, dispatcher: Dispatcher[Transcript], size: int, block: int | None, keep: int | None) -> None:
        self.dispatcher = dispatcher
        self.transcripts: list[Transcript | None] = [None] * size
        """None where no episode is running."""
        self._rollouts: list[Rollout | None] = [None] * size
        self._block = block
        self._dealt: list[deque[Rollout]] = [deque() for _ in range(size if block else 0)]
        self._finished: deque[RolloutGroup[Transcript]] = deque(maxlen=keep)
        self._closed = 0

    @property
    def exhausted(self) -> bool:
        """Whether an evaluation has nothing more to seat."""
        source = self.dispatcher.source
        return isinstance(source, Playlist) and not source and not self.dispatcher.waiting

    def free_slots(self) -> list[int]:
        return [slot for slot, transcript in enumerate(self.transcripts) if transcript is None]

    def seat(self, slots: Sequence[int]) -> dict[int, Rollout]:
        """A rollout for each of these free slots, until an evaluation runs out."""
        if self._block:
            seated = {slot: rollout for slot in slots if (rollout := self._deal(slot, self._block))}
        else:
            seated = dict(zip(slots, self.dispatcher.issue(len(slots)), strict=False))
        for slot, rollout in seated.items():
            self._rollouts[slot] = rollout
        return seated

    def begin(self, slot: int, task: str, info: dict[str, Any]) -> None:
        """Follow an episode from its reset, and add its group to the info."""
        self.transcripts[slot] = Transcript.begin(task, slot, info)
        if rollout := self._rollouts[slot]:
            info["group"] = rollout.pick.id

    def advance(self, slot: int, reward: float, ended: bool, info: dict[str, Any]) -> None:
        """Follow a step, and add its group to the info. The last step frees the slot."""
        transcript, rollout = self.transcripts[slot], self._rollouts[slot]
        assert transcript is not None
        transcript.add(reward, info)
        if rollout:
            info["group"] = rollout.pick.id
        if ended:
            if rollout:
                self._keep(self.dispatcher.finish(rollout, transcript.end(info), transcript))
            self.transcripts[slot] = self._rollouts[slot] = None

    def cancel(self, slots: Iterable[int]) -> None:
        for slot in slots:
            if rollout := self._rollouts[slot]:
                self._keep(self.dispatcher.cancel(rollout))
            self.transcripts[slot] = self._rollouts[slot] = None

    def cancel_all(self) -> None:
        """Free every slot, and close every open group with the results that it has."""
        for group in self.dispatcher.cancel_all():
            self._keep(group)
        for dealt in self._dealt:
            dealt.clear()
        self.cancel(range(len(self.transcripts)))

    def collect(self) -> list[RolloutGroup[Transcript]]:
        groups = sorted(self._finished, key=lambda group: group.id)
        if dropped := self._closed - len(groups):
            warnings.warn(
                f"{dropped} older groups were reported but not kept. Call finished_groups() more often.",
                stacklevel=3,
            )
        self._finished.clear()
        self._closed = 0
        return groups

    def _deal(self, slot: int, block: int) -> Rollout | None:
        if not self._dealt[slot]:
            for seat, rollout in enumerate(self.dispatcher.issue(block), start=slot - slot % block):
                self._dealt[seat].append(rollout)
        return self._dealt[slot].popleft() if self._dealt[slot] else None

    def _keep(self, group: RolloutGroup[Transcript] | None) -> None:
        if group:
            self._finished.append(group)
            self._closed += 1
