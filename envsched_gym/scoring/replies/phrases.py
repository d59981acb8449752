"""Finding values, of one token or several, in a text."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from envsched_gym.scoring.replies.lexicon import FUNCTION_WORDS, NEGATIONS, stem
from envsched_gym.scoring.replies.tokens import Token, tokens_of
from envsched_gym.spec.numbers import without_residue

Phrase = tuple[Hashable, ...]
"""The keys of a value's tokens, without its punctuation."""

_LINKS = frozenset(["and", "at", "on"])  # may stand inside a value, as in "3 May at 14:00"
_MOST_SKIPPED = 5
_YES = ["yes", "true", "yeah", "yep", "ja", "sí", "oui", "sim", "да", "はい", "是的", "네", "نعم", "हाँ"]
_NO = ["no", "false", "nope", "nein", "non", "não", "нет", "いいえ", "不是", "아니요", "لا", "नहीं"]
_SYNONYMS = {word: words for words in (_YES, _NO) for word in words[:2]}
_ALSO_GRAMMAR = frozenset(["a", "i", "no"])
_WHOLE = None  # the key under which a trie holds the phrase that ends there


class Span(NamedTuple):
    start: int
    stop: int
    phrase: Phrase
    """The value's first spelling, whichever one was found."""


def phrase_of(text: str) -> Phrase:
    return spellings(text)[0]


@lru_cache(1 << 15)
def spellings(text: str) -> tuple[Phrase, ...]:
    """The ways to write a value, its own first."""
    tokens = tokens_of(text)
    found = [_keys(tokens) or tuple(each.key for each in tokens)]
    content = [each for each in tokens if each.kind != "mark"]
    if len(content) == 1 and content[0].kind == "instant":
        content = list(content[0].readings[0])
        found.append(_keys(content))
    if [each.kind for each in content] == ["date", "time"]:
        found.append(_keys(content[::-1]))
    if re.fullmatch(r"[^\W\d_]+(?:[-_][^\W_]+)+", text):  # in_progress, ST-418
        found += [_keys(tokens_of(re.sub("[-_]", joint, text))) for joint in (" ", "-", "")]
    if len(found[0]) == 1 and found[0][0] in _SYNONYMS:
        found += [_keys(tokens_of(word)) for word in _SYNONYMS[str(found[0][0])]]
    return tuple(dict.fromkeys(found))


def _keys(tokens: Sequence[Token]) -> Phrase:
    keys = [each.key for each in tokens if each.kind != "mark"]
    return tuple(key for at, key in enumerate(keys) if key not in _LINKS or at in (0, len(keys) - 1))


class Phrases:
    """A set of values that can be looked for in a text."""

    __slots__ = ("_trie", "capitalised")

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._trie: dict[Hashable, Any] = {}
        self.capitalised: set[Phrase] = set()
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        own, *others = spellings(text)
        for spelling in own, *others:
            node = self._trie
            for key in spelling:
                node = node.setdefault(key, {})
            if spelling is own or _WHOLE not in node:
                node[_WHOLE] = own
        if text[:1].isupper():
            self.capitalised.add(own)

    def find(self, tokens: Sequence[Token]) -> Iterator[Span]:
        """The longest value that starts at each token."""
        trie = self._trie
        for start in [at for at, token in enumerate(tokens) if token.key in trie]:
            node, at, skipped, longest = trie, start, 0, None
            while at < len(tokens) and skipped <= _MOST_SKIPPED:
                token, at = tokens[at], at + 1
                if token.key in node:
                    node, skipped = node[token.key], 0
                    longest = Span(start, at, node[_WHOLE]) if _WHOLE in node else longest
                elif token.kind == "mark" or token.key in _LINKS:
                    skipped += 1
                else:
                    break
            if longest and not (longest.stop == start + 1 and _is_grammar(tokens, start)):
                yield longest


def _is_grammar(tokens: Sequence[Token], at: int) -> bool:
    """The "a" of "a zone" is not zone A, and the "no" of "no fines" is not the answer no."""
    if tokens[at].key not in _ALSO_GRAMMAR or at + 1 == len(tokens):
        return False
    following = tokens[at + 1]
    inside = tokens[at].text == "A" and at > 0 and tokens[at - 1].kind != "mark"
    return following.kind == "word" and following.key not in ("or", "and", "is") and not inside


def settled(
    tokens: Iterable[Token], known: Sequence[Mapping[Hashable, Hashable]], decimal_commas: bool = False
) -> list[Token]:
    """Each token in the reading that the first of `known` to know one has, and with the key that it gives."""
    result: list[Token] = []
    for token in tokens:
        if not token.readings and token.kind != "date":
            result.append(token)
            continue
        readings = [(token,), *token.readings]
        if token.kind == "number" and not decimal_commas:
            readings = [each for each in readings if len(each) > 1 or each[0] is token]
        fitting = (
            [part._replace(key=keys[part.key]) for part in reading]
            for keys in known
            for reading in readings
            if all(part.key in keys for part in reading) and (keys is known[0] or not _is_taken_apart(token, reading))
        )
        spaced = token.kind == "number" and " " in token.text and token.readings
        result += next(fitting, token.readings[0] if spaced else [token])
    return result


def _is_taken_apart(token: Token, reading: Sequence[Token]) -> bool:
    """As A-45 would be into a zone and a number, where both happen to have been seen."""
    return token.kind in ("code", "number") and len(reading) > 1


def aliases(keys: Iterable[Hashable]) -> dict[Hashable, Hashable]:
    """For `settled`: each key as itself, and each date also without its year."""
    found = {key: key for key in keys}
    return {(0, *key[1:]): key for key in found if isinstance(key, tuple)} | found


def mentions(text: str, value: str) -> bool:
    """Whether the value stands in the text as whole tokens, whatever the text says of it."""
    known = aliases(key for spelling in spellings(value) for key in spelling)
    return any(Phrases([value]).find(settled(tokens_of(text), [known])))


def says(text: str, value: str) -> bool:
    """Whether the text mentions the value in its own spelling, letter case aside."""
    return value.casefold() in text.casefold() and mentions(text, value)


def keeps_words(text: str, reference: str) -> bool:
    """Whether a text has all of the reference's content words in some form, and negates one only if it does."""

    def content(tokens: list[Token]) -> tuple[set[Hashable], set[Hashable]]:
        kept = [each for each in tokens if each.key not in FUNCTION_WORDS and each.key != "longer"]
        keys = [stem(str(each.key)) if each.kind == "word" else each.key for each in kept]
        negated = {keys[at + 1] for at, each in enumerate(kept[:-1]) if each.key in NEGATIONS}
        said = {key for key, each in zip(keys, kept, strict=True) if each.kind != "mark" and each.key not in NEGATIONS}
        return said, negated

    theirs = tokens_of(reference)
    wanted, denied = content(theirs)
    found, negated = content(settled(tokens_of(text), [aliases(each.key for each in theirs)]))
    return bool(found) and wanted <= found and wanted.isdisjoint(negated) == (not denied)


def is_bare(reply: str, value: str) -> bool:
    """Whether the reply is the value alone. Case, spacing, a closing full stop and a number's form do not count."""

    def forms(text: str, apart: bool) -> list[Hashable]:
        found: list[Hashable] = []
        for token in tokens_of(text.strip().removesuffix("."), markup=True):
            if apart and "," in token.text and token.kind != "mark":
                found += forms(token.text.replace(",", " , "), False)
            elif isinstance(token.key, Decimal) and token.text[-1].isdigit():
                found.append(exact(token.key))
            elif token.key != "\n":
                found.append(token.text.casefold())
        return found

    return reply == value or any(forms(reply, apart) == forms(value, False) for apart in (False, True))


def exact(value: Decimal) -> Decimal:
    """Without the residue that a tool's arithmetic left in a figure."""
    return value if value == value.to_integral_value() else Decimal(repr(without_residue(float(value))))
