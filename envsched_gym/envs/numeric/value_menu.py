"""The decision what to put in a blank.

Its aspects are where a value came from, its row, what the request makes of it, and traits that name no field,
so that they carry over to other environments.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import Any

from envsched_gym.envs.numeric.blanks import REPLY, Blank, Mark
from envsched_gym.envs.numeric.menu import MAX_OPTIONS, Menu, Traits
from envsched_gym.envs.numeric.situation import Situation, Use
from envsched_gym.envs.numeric.values import Scalar, Value, key_of, stems

_NUMERIC: dict[str, type | tuple[type, ...]] = {"integer": int, "number": (int, float)}


def value_menu(seen: Situation, blank: Blank, chosen: Sequence[Use]) -> Menu:
    """`chosen` holds the values so far in this call. Past `MAX_OPTIONS`, the oldest results are dropped."""
    briefing, is_reply = seen.briefing, blank is REPLY.element
    place = f"{briefing.toolbox.env}.{blank.path}"
    values = _candidates(seen, blank)
    links = _links(seen, blank, chosen)
    options: list[Traits] = []
    answers: list[Any] = []
    if blank.optional or not (values or blank.enum):
        stop = f"stop{min(sum(path == blank.path for path, _ in chosen), 3)}"
        options.append((stop, "", f"{place}:{stop}", stop))
        answers.append(Mark.STOP)
    if blank.is_container:
        options.append(("open", "", f"{place}:open", "open"))
        answers.append(Mark.OPEN)
    options += _enum_options(seen, blank, place, links)
    answers += blank.enum
    request = briefing.stems if is_reply else frozenset()
    name, link, as_text = blank.name, links.get, is_reply or blank.type == "string"
    for key, text, kind, names, origin, row, topic in values:
        topic, fit = _fit(name, request, names, kind, topic)
        options.append((origin, row, topic, fit + link(key, "")))
        answers.append(text if as_text else key)
    general = f"reply reply:{'?' in briefing.cue}" if is_reply else "argument"
    context = f"{place} {place}<{seen.last} slot:{blank.label}", place, briefing.cue, f"{general} {place}"
    return Menu(context, options[:MAX_OPTIONS], answers[:MAX_OPTIONS])


def answer_key(answer: Any) -> Scalar:
    """Equal for all spellings of an answer, which may be any member of an enum."""
    return key_of(answer if type(answer) in (str, int, float) else str(answer))


def _candidates(seen: Situation, blank: Blank) -> list[Value]:
    if blank.enum or blank.is_container:
        return []
    if numeric := _NUMERIC.get(blank.type):
        return [value for key, value in seen.values.items() if isinstance(key, numeric)]
    return list(seen.values.values())


def _enum_options(seen: Situation, blank: Blank, place: str, links: dict[Scalar, str]) -> Iterator[Traits]:
    for member in blank.enum:
        name = "_".join(f"is:{member}".split())
        named = f"named:{not stems(str(member)).isdisjoint(seen.briefing.stems)}"
        if value := seen.values.get(answer_key(member)):
            yield f"{name} {value.origin}", value.row, f"{place}:{name}", f"{named} seen{links.get(value.key, '')}"
        else:
            yield f"{name} unseen", "", f"{place}:{name}", named


def _links(seen: Situation, blank: Blank, chosen: Sequence[Use]) -> dict[Scalar, str]:
    """How values, by key, are tied to the earlier calls and to this one."""
    links = dict(seen.links)
    keys = {key for _, key in chosen}
    here = [key for path, key in seen.used if path == blank.path]
    for trait, marked in (" used-here", here), (" chosen", keys), (" row-of-chosen", seen.row_mates(keys)):
        for key in marked:
            links[key] = links.get(key, "") + trait
    return links


@lru_cache(1 << 17)
def _fit(blank: str, request: frozenset[str], names: str, kind: str, topic: str) -> tuple[str, str]:
    """A value's topic for this blank, and how its name and kind suit the blank and the request."""
    topic = intern(" ".join(f"{'_'.join(blank.split())}:{trait}" for trait in topic.split()))
    if blank in names.split():
        return topic, "same-name"
    own = stems(names) - {"id"}
    traits = [f"a:{kind}"]
    traits += ["like-name"] * (not own.isdisjoint(stems(blank)))
    traits += ["named-kind"] * (kind[:5] in stems(blank))
    traits += [f"asked-for:{kind}"] * (not own.isdisjoint(request))
    return topic, intern(" ".join(traits))
