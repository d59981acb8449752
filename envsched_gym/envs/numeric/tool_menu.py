"""The decision which tool to call next, or whether to reply.

Its aspects are the request, the calls so far, what their results showed, and traits that name no tool, so
that they carry over to other environments.
"""

from functools import lru_cache
from sys import intern

from envsched_gym.envs.numeric.blanks import REPLY, Blank
from envsched_gym.envs.numeric.menu import Menu, Traits
from envsched_gym.envs.numeric.situation import Briefing, Situation, Toolbox
from envsched_gym.envs.numeric.values import stems


def tool_menu(seen: Situation) -> Menu:
    briefing, last, done = seen.briefing, seen.last, tuple(sorted(seen.readings))
    used = {key for _, key in seen.used}
    unused = [value for key, value in briefing.asked.items() if value.topic and key not in used]
    facts = [reading.facts for reading in seen.readings.values()]
    facts += [f"left:{bool(seen.left)},{last}", *sorted({each for row in seen.left for each in row.traits})]
    facts += [f"unused:{value.topic}" for value in unused]
    shown = [(key, value.names) for reading in seen.readings.values() for key, value in reading.values.items()]
    known, fresh = frozenset(names for _, names in shown), frozenset(n for key, n in shown if key not in used)
    offered = frozenset(f"{value.kind} {value.names}" for value in unused)
    options = _options(briefing.toolbox, briefing.stems, done, last, known, fresh, offered)
    history = " ".join([f"any last:{last} done:{','.join(done)}", *(f"called:{name}" for name in done)])
    context = briefing.cue, history, " ".join(facts), _stage(briefing, seen, bool(unused))
    return Menu(context, options, briefing.toolbox.choices)


def _stage(briefing: Briefing, seen: Situation, unused: bool) -> str:
    """How far the episode has come, in words that mean the same in every environment."""
    mood = "question" if "?" in briefing.cue else "order"
    return (
        f"any calls:{min(len(seen.readings), 3)},{mood} after:{_verb(seen.last)} left:{bool(seen.left)} unused:{unused}"
    )


@lru_cache(1 << 15)
def _options(
    toolbox: Toolbox,
    request: frozenset[str],
    done: tuple[str, ...],
    last: str,
    known: frozenset[str],
    fresh: frozenset[str],
    offered: frozenset[str],
) -> list[Traits]:
    """`known` names the fields of all results, `fresh` those not yet used, `offered` the prompt's unused values."""
    readiness = _readiness(toolbox, known, fresh, offered)
    return [
        (*labels, intern(f"{echo} {ready} {ready.split()[0]},{echo.split()[0]}"))
        for labels, echo, ready in zip(
            _labels(toolbox, last), _echoes(toolbox, request, done, last), readiness, strict=True
        )
    ]


@lru_cache(1 << 12)
def _labels(toolbox: Toolbox, last: str) -> list[tuple[str, str, str]]:
    labels = [f"{toolbox.env}.{tool.path}" for tool in toolbox.choices]
    return [(f"{label} {last}>{label}", label, label) for label in labels]


@lru_cache(1 << 15)
def _echoes(toolbox: Toolbox, request: frozenset[str], done: tuple[str, ...], last: str) -> list[str]:
    """How closely each tool echoes the words of the request that no tool called so far has in its name."""
    tools = toolbox.choices[:-1]
    request = request.difference(*map(stems, done))
    echoes = [
        0 if tool.name in done else len(request & tool.about) + 2 * len(request & stems(tool.name)) for tool in tools
    ]
    best = max(echoes, default=0)
    traits = [
        f"again:{tool.name == last}"
        if tool.name in done
        else f"echo:{min(echo, 4)},{echo == best} verb:{_verb(tool.name)} "
        f"verb-asked:{_verb(tool.name) in request} about:{tool.opening}"
        for tool, echo in zip(tools, echoes, strict=True)
    ]
    return [*traits, f"unanswered:{min(best, 4)}"]


@lru_cache(1 << 15)
def _readiness(toolbox: Toolbox, known: frozenset[str], fresh: frozenset[str], offered: frozenset[str]) -> list[str]:
    """Whether values are at hand that are named like each tool's parameters."""
    fields, unused = ({name for names in each for name in names.split()} for each in (known, fresh))
    hints = stems(" ".join(offered))

    def traits(tool: Blank) -> str:
        if tool is REPLY:
            return "reply"
        needed = [name for name, blank in tool.fields.items() if not (blank.optional or blank.enum)]
        missing = [name for name in needed if name not in fields and hints.isdisjoint(stems(name))]
        keys = any(name.endswith("_id") for name in missing)
        return (
            f"missing:{min(len(missing), 2)},{keys} needs:{min(len(needed), 3)} "
            f"fresh:{not unused.isdisjoint(tool.fields)} hinted:{not hints.isdisjoint(stems(' '.join(tool.fields)))}"
        )

    return list(map(traits, toolbox.choices))


def _verb(name: str) -> str:
    return name.partition("_")[0][:5].lower()
