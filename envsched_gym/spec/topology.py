"""Topologies: small DAGs of stage words, such as `lookup -> [capacity, eligibility] -> create`."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product

from envsched_gym.bundled import REGISTRY
from envsched_gym.errors import suggest
from envsched_gym.spec import limits
from envsched_gym.spec.files.source import Where, brief
from envsched_gym.spec.files.yaml_reader import read_yaml

_ARROW = re.compile(r"-+>|→")
_WORD = re.compile(r"\w+(?:[ -]\w+)*")


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    kind: str


@dataclass(frozen=True, slots=True)
class Topology:
    text: str = ""
    stages: tuple[str, ...] = ()
    edges: tuple[tuple[str, str], ...] = ()

    @property
    def tokens(self) -> list[str]:
        return [*(f"stage:{stage}" for stage in self.stages), *(f"edge:{a}>{b}" for a, b in self.edges)]

    @property
    def writes(self) -> bool | None:
        """Whether a solution of this shape changes the state. None if the topology does not say."""
        kinds = {vocabulary()[stage].kind for stage in self.stages}
        return True if "write" in kinds else None if "any" in kinds or not kinds else False


@cache
def vocabulary() -> dict[str, Stage]:
    """Every accepted spelling of every stage."""
    words = read_yaml(REGISTRY / "topology.yaml").node
    return {
        str(spelling): Stage(name, str(entry["kind"]))
        for name, entry in words.items()
        for spelling in (name, *entry.get("also", ()))
    }


def parse_topology(chains: list[str], where: Where, any_word: bool = False) -> Topology:
    """A word that comes twice is two stages of the same kind, so there is never a cycle."""
    text = "; ".join(chain.strip() for chain in chains)
    if len(text) > limits.TOPOLOGY_CHARACTERS:
        raise where.error(f"A topology may have {limits.TOPOLOGY_CHARACTERS:,} characters. Use fewer stages.")
    stages: list[str] = []
    edges: list[tuple[str, str]] = []
    for chain in filter(str.strip, text.split(";")):
        levels = [_level(part.strip(), where, any_word) for part in _ARROW.split(chain)]
        stages += [stage for level in levels for stage in level]
        edges += [edge for first, second in pairwise(levels) for edge in product(first, second)]
    return Topology(text, tuple(dict.fromkeys(stages)), tuple(dict.fromkeys(edges)))


def _level(text: str, where: Where, any_word: bool) -> list[str]:
    words = text[1:-1].split(",") if text[:1] + text[-1:] in ("[]", "()") else [text]
    stages = []
    for word in (word.strip().lower() for word in words):
        if not _WORD.fullmatch(word):
            raise where.error(f"Cannot read {brief(text)} as a stage. Write a topology as `a -> [b, c] -> d`.")
        if word not in vocabulary() and not any_word:
            raise where.error(f"Unknown stage {word!r}. {suggest(word, vocabulary())} See registry/topology.yaml.")
        stages.append(vocabulary()[word].name if word in vocabulary() else word)
    return stages
