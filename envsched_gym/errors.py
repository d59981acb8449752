"""The package's exceptions, and the wording that they share."""

import difflib
import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Literal


class EnvSchedError(Exception):
    """Root of every error that this package raises on purpose. The command prints these without a trace."""


class UsageError(EnvSchedError, ValueError):
    """A caller passed a value that cannot be used, or made calls in the wrong order."""


class NoUserError(UsageError):
    """A task with a simulated user was started, and none is configured."""


class UnknownNameError(EnvSchedError, KeyError):
    """A task, environment or strategy was asked for by a name that does not exist."""

    def __str__(self) -> str:
        return str(self.args[0])


class MissingExtraError(EnvSchedError, ImportError):
    """An optional dependency is not installed."""


class ToolError(EnvSchedError):
    """Raised by a handler to refuse a call. The agent sees the message, and the call changes nothing."""


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing that is wrong, or doubtful, in a file."""

    file: str
    line: int
    message: str
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class SpecError(EnvSchedError, ValueError):
    """An author's mistake. Its text has one `file:line: message` per fault."""

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the `known` names, or else lists the first few."""
    names = list(known)
    by_folded = {each.casefold(): each for each in names[:20_000]}
    if close := difflib.get_close_matches(str(name)[:200].casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name!r}, which comes with the {extra!r} extra. "
            f'In a clone of envsched_gym, run: pip install ".[{extra}]"'
        ) from error
