"""One scheduler for all the ranks of a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from accelerate import Accelerator
from accelerate.utils import broadcast_object_list

from envsched_gym.core import Verdict
from envsched_gym.scheduling import Dispatcher, Outcome, Rollout, Scheduler


class SharedDispatcher:
    """Only the main rank's scheduler is used, so the ranks cannot drift apart. A group may span ranks."""

    def __init__(self, scheduler: Scheduler, group_size: int, accelerator: Accelerator) -> None:
        self._dispatcher: Dispatcher[None] = Dispatcher(scheduler, group_size)
        self._accelerator = accelerator
        self._rollouts: list[Rollout] = []

    @contextmanager
    def issue(self, per_rank: int) -> Iterator[list[str]]:
        """The task of each of this rank's rollouts. Those that are not finished within the block are cancelled."""
        ranks = self._accelerator
        self._rollouts = self._dispatcher.issue(per_rank * ranks.num_processes) if ranks.is_main_process else []
        [tasks] = broadcast_object_list([[rollout.pick.task for rollout in self._rollouts]])
        try:
            yield tasks[ranks.process_index * per_rank :][:per_rank]
        finally:
            self._dispatcher.cancel_all()

    def finish(self, verdicts: list[Verdict]) -> None:
        """`verdicts` are those of all ranks, in the order of rank."""
        for rollout, verdict in zip(self._rollouts, verdicts, strict=self._accelerator.is_main_process):
            outcome = Outcome(verdict.reward, guessed=verdict.guessed) if verdict.scored else None
            self._dispatcher.finish(rollout, outcome, None)
