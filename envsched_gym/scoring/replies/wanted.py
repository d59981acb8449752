"""What a reply is checked against."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from envsched_gym.core import CallResult
from envsched_gym.scoring.replies.phrases import Phrases


class Slot(NamedTuple):
    """One value that the reply must give."""

    key: Literal["answer", "mentions"]
    texts: tuple[str, ...]
    """Any one will do."""
    field: str = ""
    """The name that the value had in the task's row or a result. Empty if the author wrote it out."""


@dataclass(frozen=True, slots=True)
class Wanted:
    slots: tuple[Slot, ...] = ()
    strict: bool = False
    asks: bool = False
    refuses: bool = False
    tolerance: float = 0.0
    residue: float = 0.0
    """How far a tool's own figure may be from the true one."""
    acts: bool = False
    """Whether the reference changes the state."""
    is_read: bool = False
    """Whether a judge or a Python verifier also reads the reply, and so decides on its form."""
    context: str = ""
    """Text whose values are no rivals: the author's own reply, and the records that a change or refusal is about."""

    @property
    def bare(self) -> str:
        """The shortest reply that passes."""
        if values := ", ".join(dict.fromkeys(slot.texts[0] for slot in self.slots)):
            return f"{values}?" if self.asks else values
        return "Could you tell me more?" if self.asks else "I cannot do that." if self.refuses else "Done."


class Scene(NamedTuple):
    """What the agent had seen and done when it replied."""

    prompt: str
    briefing: str
    """The instructions and the tools' schemas."""
    log: Sequence[CallResult]
    touched: Callable[[], Iterable[Any]]
    """The values of the records that it changed, before and after."""
    choices: Callable[[str, Collection[str]], Iterable[Phrases]]
    """Given a text and the fields that it was seen under, the values that could have stood in its place."""
    verbs: Collection[str] = ()
    """The stems that begin the names of the tools that can change the state."""
