"""Asking a judge or a simulated user: on threads, through one client, and with one policy for their failures."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import fields
from typing import Any, ClassVar, Self, TypeVar

from envsched_gym.chat.endpoint import Endpoint, ServerError, refuses
from envsched_gym.core import Message, Verdict
from envsched_gym.errors import EnvSchedError, import_extra

Answer = TypeVar("Answer")

_LOCK = threading.Lock()
_MOST_FAILURES = {False: (24, 2), True: (256, 16)}
"""By whether there has ever been an answer: how many failures in a row, over how many rounds, stop a run."""


class Outage(EnvSchedError):
    """A request got no usable answer. Its text goes into a verdict, and `detail` only into a `ServerError`."""

    def __init__(self, problem: str, detail: str = "") -> None:
        super().__init__(problem)
        self.detail = detail


class Requests:
    """Runs the requests to one judge or user, `concurrency` at a time. `name` begins a sentence."""

    def __init__(self, name: str, concurrency: int) -> None:
        self._name, self._concurrency = name, concurrency
        self._process: int | None = None
        self._has_answered = False
        self._failures = self._rounds = 0
        """Failures since the last answer. A round is those that were sent before any of them had failed."""

    def submit(self, request: Callable[[], Answer]) -> Future[Answer | Verdict]:
        """Return at once. An `Outage` gives an unscored verdict, or a `ServerError` once they seem to be for good."""
        with _LOCK:
            if self._process != os.getpid():  # threads do not survive a fork
                self._pool, self._process = ThreadPoolExecutor(self._concurrency, "envsched"), os.getpid()
        return self._pool.submit(self._run, request, self._rounds)

    def _run(self, request: Callable[[], Answer], sent_in_round: int) -> Answer | Verdict:
        try:
            answer = request()
        except Outage as outage:
            return self._count(outage, sent_in_round)
        with _LOCK:
            self._has_answered, self._failures, self._rounds = True, 0, 0
        return answer

    def _count(self, outage: Outage, sent_in_round: int) -> Verdict:
        verdict = Verdict(0.0, f"Unscored: {outage}.", scored=False)
        with _LOCK:
            self._failures += 1
            self._rounds += sent_in_round == self._rounds
            failures, rounds = _MOST_FAILURES[self._has_answered]
            if self._failures >= failures and self._rounds >= rounds:
                raise ServerError(
                    f"{self._name} has failed {self._failures} times in a row, so no success can be rewarded. "
                    f"The last verdict: {verdict} {outage.detail}".strip()
                ) from outage
        return verdict


class AskedModel(Endpoint):
    """A model that takes part in episodes. A pickle holds only its settings."""

    _variables: ClassVar[str]
    """What the names of its environment variables begin with."""
    _process: int | None = None
    _takes_temperature = True

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    @classmethod
    def _configured(cls) -> Self | None:
        url, model, key = (os.environ.get(f"{cls._variables}_{name}") for name in ("URL", "MODEL", "KEY"))
        return cls(url, model, key) if url and model else None

    def _choice(self, messages: list[Message], temperature: float | None = None) -> Any:
        """The completion's first choice, or None if it has none. A failed request raises `Outage`."""
        openai = import_extra("openai", "openai")
        with _LOCK:
            if self._process != os.getpid():  # connections do not survive a fork
                self._client, self._process = openai.OpenAI(**self.client_options()), os.getpid()
        sampling = {"temperature": temperature} if temperature is not None and self._takes_temperature else {}
        try:
            return self._client.chat.completions.create(model=self.model, messages=messages, **sampling).choices[0]
        except openai.OpenAIError as error:
            if sampling and refuses(error, "temperature"):
                self._takes_temperature = False
                return self._choice(messages)
            described = self.describe(error)
            raise Outage(described.partition(":")[0], described) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            return None
