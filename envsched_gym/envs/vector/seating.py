"""Which rollout sits in which slot of a vector env."""

import warnings
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from envsched_gym.core import Ticket, Transcript
from envsched_gym.scheduling import Dispatcher, Playlist, RolloutGroup


class Seating:
    """Seats the dispatcher's rollouts, follows their episodes, and keeps the groups that they complete.

    A free slot takes the next rollout of any group. With `block` set, each group stays within one block of
    that many neighbouring slots instead. At most `keep` finished groups wait to be collected.
    """

    def __init__(self, dispatcher: Dispatcher[Transcript], size: int, block: int | None, keep: int | None) -> None:
        self.dispatcher = dispatcher
        self.transcripts: list[Transcript | None] = [None] * size
        """None where no episode is running."""
        self._tickets: list[Ticket | None] = [None] * size
        self._block = block
        self._dealt: list[deque[Ticket]] = [deque() for _ in range(size if block else 0)]
        self._finished: deque[RolloutGroup[Transcript]] = deque(maxlen=keep)
        self._closed = 0

    @property
    def evaluates(self) -> bool:
        return isinstance(self.dispatcher.source, Playlist)

    @property
    def exhausted(self) -> bool:
        """Whether an evaluation has nothing more to seat."""
        return self.evaluates and not self.dispatcher.source and not self.dispatcher.waiting

    def free_slots(self) -> list[int]:
        return [slot for slot, transcript in enumerate(self.transcripts) if transcript is None]

    def seat(self, slots: Sequence[int]) -> dict[int, Ticket]:
        """A rollout for each of these free slots, until an evaluation runs out."""
        if self._block:
            seated = {slot: ticket for slot in slots if (ticket := self._deal(slot, self._block))}
        else:
            seated = dict(zip(slots, self.dispatcher.issue(len(slots)), strict=False))
        for slot, ticket in seated.items():
            self._tickets[slot] = ticket
        return seated

    def begin(self, transcript: Transcript, info: dict[str, Any]) -> None:
        """Follow an episode from its reset, and add its group to the info."""
        self.transcripts[transcript.slot] = transcript
        if ticket := self._tickets[transcript.slot]:
            info["group"] = ticket.group

    def advance(self, slot: int, info: dict[str, Any]) -> None:
        """Follow a step, and add its group to the info. The last step frees the slot."""
        transcript, ticket = self.transcripts[slot], self._tickets[slot]
        assert transcript is not None
        if ticket:
            info["group"] = ticket.group
            self._keep(
                self.dispatcher.cancel(ticket) if transcript.error else self.dispatcher.follow(ticket, transcript)
            )
        if transcript.done:
            self.transcripts[slot] = self._tickets[slot] = None

    def cancel(self, slots: Iterable[int]) -> None:
        for slot in slots:
            if ticket := self._tickets[slot]:
                self._keep(self.dispatcher.cancel(ticket))
            self.transcripts[slot] = self._tickets[slot] = None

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

    def _deal(self, slot: int, block: int) -> Ticket | None:
        if not self._dealt[slot]:
            for seat, ticket in enumerate(self.dispatcher.issue(block), start=slot - slot % block):
                self._dealt[seat].append(ticket)
        return self._dealt[slot].popleft() if self._dealt[slot] else None

    def _keep(self, group: RolloutGroup[Transcript] | None) -> None:
        if group:
            self._finished.append(group)
            self._closed += 1
