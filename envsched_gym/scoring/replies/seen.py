"""Where the values that an agent has seen came from."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import orjson

from envsched_gym.scoring.replies.lexicon import stem
from envsched_gym.scoring.replies.phrases import Phrase, Phrases, phrase_of
from envsched_gym.scoring.replies.shapes import shape_of
from envsched_gym.scoring.replies.tokens import Token, tokens_of
from envsched_gym.scoring.replies.wanted import Scene
from envsched_gym.spec.values import as_text, leaves

_LONGEST_VALUE = 80  # characters; a longer text is prose, which holds values but is none
_LONGEST_KEPT = 4096


class Prose(NamedTuple):
    tokens: list[Token]
    keys: frozenset[Hashable]
    """Of every reading."""
    stems: frozenset[str]


def prose(text: str) -> Prose:
    return _kept_prose(text) if len(text) <= 8 * _LONGEST_KEPT else _prose(text)


def _prose(text: str) -> Prose:
    tokens = tokens_of(text)
    others = [part.key for token in tokens for reading in token.readings for part in reading]
    stems = frozenset([stem(str(token.key)) for token in tokens if token.kind == "word"])
    return Prose(tokens, frozenset([token.key for token in tokens] + others), stems)


_kept_prose = lru_cache(4096)(_prose)


class _Result(NamedTuple):
    fields: dict[Phrase, set[str]]
    phrases: Phrases
    keys: set[Hashable]
    names: set[str]


def _result(text: str) -> _Result:
    return _kept_result(text) if len(text) <= _LONGEST_KEPT else _read_result(text)


def _read_result(text: str) -> _Result:
    result = _Result(defaultdict(set), Phrases(), set(), set())
    for name, value in leaves(orjson.loads(text)):
        result.names.add(name)
        if len(written := as_text(value)) > _LONGEST_VALUE or name == "error":
            result.keys.update(prose(written).keys)
        elif phrase := phrase_of(written):
            result.fields[phrase].add(name)
            if len(phrase) > 1 or shape_of(phrase) == "text":  # any other is one token, and is found as such
                result.phrases.add(written)
            result.keys.update(phrase if " " not in written and len(written) < 16 else prose(written).keys)
    return result


_kept_result = lru_cache(2048)(_read_result)


class Seen:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.prompt = prose(scene.prompt)

    @cached_property
    def _results(self) -> list[_Result]:
        return [_result(text) for text in dict.fromkeys(each.text for each in self._scene.log)]

    @cached_property
    def _keys(self) -> list[Collection[Hashable]]:
        return [self.prompt.keys, prose(self._scene.briefing).keys, *(each.keys for each in self._results)]

    def __contains__(self, key: Hashable) -> bool:
        """Whether it is a token's in the results, the prompt or the briefing."""
        return any(key in keys for keys in self._keys)

    def dates(self) -> list[Hashable]:
        return [key for keys in self._keys for key in keys if isinstance(key, tuple)]

    @cached_property
    def touched(self) -> set[Hashable]:
        """The keys of what the episode wrote or overwrote."""
        given = [each.arguments for each in self._scene.log if each.changes]
        texts = (as_text(value) for _, value in leaves([*given, *self._scene.touched()]))
        return {key for text in texts for key in (phrase_of(text) if len(text) <= _LONGEST_VALUE else prose(text).keys)}

    @cached_property
    def names(self) -> set[str]:
        """The stems of the results' field names."""
        return name_stems(name for each in self._results for name in each.names)

    def fields_of(self, phrase: Phrase) -> set[str]:
        return set().union(*(each.fields.get(phrase, ()) for each in self._results))

    def phrases(self) -> Iterator[Phrases]:
        return (each.phrases for each in self._results)


def name_stems(names: Iterable[str]) -> set[str]:
    return {stem(word) for name in set(names) for word in (name.casefold(), *name.casefold().split("_"))}
