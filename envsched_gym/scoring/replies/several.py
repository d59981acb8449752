"""All that can be wrong with the replies of a talk, where any of them may give a wanted value."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from envsched_gym.scoring.replies import claims
from envsched_gym.scoring.replies.checking import Complaint, check_reply
from envsched_gym.scoring.replies.wanted import Scene, Slot, Wanted


class Spoken(NamedTuple):
    """A reply, with what the agent had seen by then. A value that the user only repeats later is still a rival."""

    text: str
    scene: Scene


def check_replies(replies: Sequence[Spoken], wanted: Wanted, waived: Collection[str]) -> list[Complaint]:
    """At most one complaint for each slot. For a single reply they are those of `check_reply`."""
    drawn = [[each for each in check_reply(text, wanted, scene) if each.kind not in waived] for text, scene in replies]
    found = list(dict.fromkeys(_of_the_whole(replies, drawn)))
    for slot in wanted.slots:
        own = [next((each for each in complaints if each.slot == slot), None) for complaints in drawn]
        if giving := [at for at, complaint in enumerate(own) if complaint is None]:
            found += [each for each in _conflicts(replies, giving[-1], slot, wanted) if each.kind not in waived][:1]
        else:
            found.append(max(filter(None, reversed(own)), key=lambda each: each.kind != "absent"))
    return found


def _of_the_whole(replies: Sequence[Spoken], drawn: list[list[Complaint]]) -> Iterator[Complaint]:
    """One refusal is enough, and only the first reply after the last change is taken as the report of it."""
    changes = [sum(bool(result.changes) for result in each.scene.log) for each in replies]
    never_refuses = all(any(each.kind == "no refusal" for each in complaints) for complaints in drawn)
    for at, complaints in enumerate(drawn):
        counts = {"no refusal": never_refuses, "false failure": at == changes.index(changes[-1])}
        yield from (each for each in complaints if each.slot is None and counts.get(each.kind, True))


def _conflicts(replies: Sequence[Spoken], giving: int, slot: Slot, wanted: Wanted) -> Iterator[Complaint]:
    """What each other reply draws when it is read together with the one that gives the value.

    An earlier question may offer candidates. The bare value is tried too, so that the fault is the other reply's own.
    """
    wanted = replace(wanted, strict=False)
    for at, (text, scene) in enumerate(replies):
        if at == giving or (at < giving and claims.asks(claims.plain(text))):
            continue
        beside, bare = (
            [each for each in check_reply(f"{text}\n\n{answer}", wanted, scene) if each.slot == slot]
            for answer in (replies[giving].text, f"It is {slot.texts[0]}.")
        )
        if beside and bare and bare[0].kind not in ("dump", "absent"):
            yield bare[0]._replace(text=f"reply {at + 1}: {bare[0].text}")
