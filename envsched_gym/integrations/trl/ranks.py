"""One scheduler for all the ranks of a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from envsched_gym.core import Ticket, Transcript
from envsched_gym.scheduling import Dispatcher, Scheduler


class SharedDispatcher:
    """Only the main rank's scheduler is used, so the ranks cannot drift apart. A group may span ranks."""

    def __init__(self, scheduler: Scheduler, group_size: int, accelerator: Accelerator) -> None:
        self._dispatcher: Dispatcher[Transcript] = Dispatcher(scheduler, group_size)
        self._accelerator = accelerator
        self._tickets: list[Ticket] = []

    @contextmanager
    def issue(self, per_rank: int) -> Iterator[list[Ticket]]:
        """This rank's tickets. Those that are not finished within the block are cancelled."""
        ranks = self._accelerator
        self._tickets = self._dispatcher.issue(per_rank * ranks.num_processes) if ranks.is_main_process else []
        [tickets] = broadcast_object_list([self._tickets])
        try:
            yield tickets[ranks.process_index * per_rank :][:per_rank]
        finally:
            self._dispatcher.cancel_all()

    def finish(self, transcripts: list[Transcript]) -> None:
        """`transcripts` are those of all ranks, in the order of rank."""
        for ticket, transcript in zip(self._tickets, transcripts, strict=self._accelerator.is_main_process):
            self._dispatcher.follow(ticket, transcript)
