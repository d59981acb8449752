"""The options of one decision, each described by traits from which a policy can tell them apart."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from envsched_gym.envs.numeric.situation import Briefing, Situation, Use
from envsched_gym.envs.numeric.slots import REPLY, Mark, Slot
from envsched_gym.envs.numeric.values import Scalar, Value, key_of, stems

MAX_OPTIONS = 128
"""Beyond this, the values that were seen longest ago are dropped, except for the prompt's."""

ASPECTS = 4
Traits = tuple[str, str, str, str]
"""One bag per aspect. An option's bag means something only beside the context's bag of the same aspect."""


class Menu(NamedTuple):
    context: Traits
    options: list[Traits]
    answers: Sequence[Any]
    """What each option stands for: a tool's slot, a value or a `Mark`."""


def tool_menu(seen: Situation) -> Menu:
    """Which tool to call next, or whether to reply. Aspects: the request, the calls, the results, the fit."""
    briefing, last = seen.briefing, seen.last
    done = sorted(seen.readings)
    history = " ".join([f"any last:{last} done:{','.join(done)}", *(f"called:{name}" for name in done)])
    keys = {key for _, key in seen.used}
    unused = [value for key, value in seen.values.items() if key not in keys]
    pending = [f"unused:{value.topic}" for value in unused if value.topic.startswith("prompt:")]
    left = sorted({trait for row in seen.left for trait in row.traits})
    facts = [reading.facts for reading in seen.readings.values()]
    facts += [f"left:{bool(left)} left:{bool(left)},{last}", *(f"left:{trait}" for trait in left)]
    fresh = frozenset(name for value in unused if value.siblings for name in value.names.split())
    known = frozenset(name for value in seen.values.values() for name in value.names.split())
    options = [
        (
            f"{label} {last}>{label}",
            label,
            label,
            f"{fit} {_readiness(tool, fresh, known)} {fit},again:{tool.name in done},{tool.name == last}",
        )
        for tool, label, fit in _tools(briefing)
    ]
    context = briefing.cue, history, " ".join(facts + sorted(pending)), f"any calls:{min(len(done), 4)}"
    return Menu(context, options, (*briefing.tools, REPLY))


def value_menu(seen: Situation, slot: Slot, chosen: Sequence[Use]) -> Menu:
    """What to put in a slot, given the values `chosen` so far in this call.

    Aspects: where the value came from, its row, what the request makes of it, and how it fits the slot.
    """
    place = f"{seen.briefing.env}.{slot.path}"
    count = min(sum(path == slot.path for path, _ in chosen), 3)
    options: list[Traits] = []
    answers: list[Any] = []
    values = list(_candidates(seen, slot))
    if slot.optional or not (values or slot.enum):
        options.append((f"stop{count}", "", f"{place}:stop{count}", f"stop{count}"))
        answers.append(Mark.STOP)
    if slot.is_container:
        options.append(("open", "", f"{place}:open", "open"))
        answers.append(Mark.OPEN)
    fit = _Fit(seen, slot, chosen)
    for each in slot.enum:
        name, value = "_".join(f"is:{each}".split()), seen.values.get(answer_key(each))
        named = f"enum named:{not stems(str(each)).isdisjoint(seen.briefing.stems)}"
        origin, row, fits = (value.origin, value.row, fit.of(value)) if value else ("unseen", "", "")
        options.append((f"{name} {origin}", row, f"{place}:{name}", f"{named} {fits}"))
        answers.append(each)
    for value in values:
        options.append((value.origin, value.row, _topic(slot.name, value.topic), fit.of(value)))
        answers.append(value.text if slot.type == "string" or slot is REPLY.element else value.key)
    general = "reply" if slot is REPLY.element else "argument"
    context = f"{place} {place}<{seen.last} slot:{slot.name}", place, seen.briefing.cue, f"{general} {place}"
    return Menu(context, options[:MAX_OPTIONS], answers[:MAX_OPTIONS])


def answer_key(answer: Any) -> Scalar:
    """Equal for all spellings of an answer, which may be any member of an enum."""
    return key_of(answer if type(answer) in (str, int, float) else str(answer))


class _Fit:
    """How values suit a slot, in words that mean the same in every environment."""

    def __init__(self, seen: Situation, slot: Slot, chosen: Sequence[Use]) -> None:
        self._name = slot.name
        self._chosen = {key for _, key in chosen}
        self._just_used = seen.just_used
        self._request = seen.briefing.stems if slot is REPLY.element else frozenset()
        self._flags: dict[Scalar, str] = {}
        here = {key for path, key in seen.used if path == slot.path}
        fresh = seen.readings[seen.last].values if seen.calls else ()
        for flag, keys in [
            (" fresh", fresh),
            (" used", {key for _, key in seen.used}),
            (" used-here", here),
            (" just-used", self._just_used),
            (" chosen", self._chosen),
        ]:
            for key in keys:
                self._flags[key] = self._flags.get(key, "") + flag

    def of(self, value: Value) -> str:
        traits = _naming(self._name, self._request, value.names, value.kind) + self._flags.get(value.key, "")
        if value.row:
            if not value.siblings.isdisjoint(self._chosen):
                traits += " row-of-chosen"
            if not value.siblings.isdisjoint(self._just_used):
                traits += " row-of-last-call"
        return traits


def _candidates(seen: Situation, slot: Slot) -> Iterator[Value]:
    """The values of the slot's type, in an order that tasks of one template share as far as possible."""
    if slot.enum or slot.is_container:
        return
    asked = seen.briefing.asked
    keys = dict.fromkeys(key for key, value in asked.items() if value.kind != "word")
    if len(seen.values) > MAX_OPTIONS:
        keys |= asked
    for reading in reversed(list(seen.readings.values())):
        keys |= reading.values
    wanted = {"integer": int, "number": (int, float)}.get(slot.type, object)
    yield from (seen.values[key] for key in keys | seen.values if isinstance(key, wanted))


@lru_cache(1 << 16)
def _naming(slot: str, request: frozenset[str], names: str, kind: str) -> str:
    if slot in names.split():
        return "same-name"
    own = stems(names) - {"id"}
    traits = [f"a:{kind}"]
    traits += ["like-name"] * (not own.isdisjoint(stems(slot)))
    traits += ["named-kind"] * (kind[:5] in stems(slot))
    traits += [f"asked-for:{kind}"] * (not own.isdisjoint(request))
    return " ".join(traits)


@lru_cache(1 << 16)
def _topic(slot: str, topic: str) -> str:
    return " ".join(f"{'_'.join(slot.split())}:{trait}" for trait in topic.split())


@lru_cache(1 << 13)
def _tools(briefing: Briefing) -> list[tuple[Slot, str, str]]:
    """Each tool and the reply, with a label and a word for how closely the prompt echoes it."""
    echoes = [
        len(briefing.stems & tool.about) + len(briefing.stems & stems(tool.name)) for tool in briefing.tools
    ]
    fits = [f"echo:{min(echo, 3)},{echo == max(echoes)}" for echo in echoes]
    return [
        (tool, f"{briefing.env}.{tool.path}", fit)
        for tool, fit in zip((*briefing.tools, REPLY), (*fits, "reply"), strict=True)
    ]


def _readiness(tool: Slot, fresh: frozenset[str], known: frozenset[str]) -> str:
    """Whether results have shown fields named like the tool's required parameters, and any is still unused."""
    missing = sum(not (slot.optional or slot.enum or name in known) for name, slot in tool.fields.items())
    return f"missing:{min(missing, 2)},fresh:{not fresh.isdisjoint(tool.fields)}"


def hash_words(bag: str) -> list[int]:
    """32 well-mixed bits per word, the same in every process."""
    return list(map(_hash_word, bag.split()))


@lru_cache(1 << 18)
def _hash_word(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(), digest_size=4).digest())
