"""Values that an agent has seen, and how they are found in free text.

The numeric view describes everything in *bags*: strings of space-separated trait words. A trait says where
and how a value appeared, so what is learnt on one task carries over to others. Bags that are kept are
interned, since they recur across tasks and are looked up at every step.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from sys import intern
from typing import NamedTuple

Scalar = str | int | float

_FILLER_WORDS = """a an the and or but of to in on at by for with from as is are am was be been it its i me my
we our us you your they their them this that these those please do does can could would will has have had so"""
FILLER = frozenset(_FILLER_WORDS.split())
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_LONGEST_NAME = 12
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,2}(?:,\d{3}){1,5}|[1-9]\d{0,17})(\.\d{1,17})?", re.ASCII)
_TOKEN = re.compile(r'["“]([^"“”\n]+)["”]|[^\s"“”]+')
_KINDS = {
    "date": re.compile(r"\d{4}-\d\d-\d\d.*"),
    "time": re.compile(r"\d\d?:\d\d(:\d\d)?"),
    "email": re.compile(r"\S+@\S+"),
    "id": re.compile(r"\S*\d\S*"),
    "text": re.compile(r".*\s.*", re.DOTALL),
}


class Value(NamedTuple):
    """Something that can be an argument, or a part of the reply."""

    key: Scalar
    """Equal for all spellings: the number if it is one, else the text."""
    text: str
    kind: str
    """number, date, time, email, id, text, name (capitalised) or word."""
    names: str
    """Its field names, or the words beside it."""
    origin: str
    """Where it appeared, and what it looks like."""
    row: str = ""
    """What sets its row apart from the others of a list."""
    topic: str = ""
    """The few traits whose meaning depends on what was asked."""


class Passage(NamedTuple):
    """A text, read."""

    values: dict[Scalar, Value]
    cue: str
    """Its wording, with kinds in place of values."""


@lru_cache(1 << 16)
def key_of(value: Scalar) -> Scalar:
    """The number that `value` is or spells, else its text. "007" is text."""
    if isinstance(value, str):
        if not (match := _NUMBER.fullmatch(value)):
            return value
        value = (float if match[1] else int)(value.replace(",", ""))
    return int(value) if isinstance(value, float) and math.isfinite(value) and value.is_integer() else value


@lru_cache(1 << 16)
def kind_of(text: str) -> str:
    if _NUMBER.fullmatch(text):
        return "number"
    fallback = "name" if text[:1].isupper() else "word"
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(text)), fallback)


@lru_cache(1 << 16)
def looks(text: str) -> str:
    """Traits of a value's form, such as "kind:id shape:BK-9999"."""
    kind = kind_of(text)
    return f"kind:{kind} shape:{re.sub(r'[0-9]', '9', text)}" if kind in ("id", "number") else f"kind:{kind}"


@lru_cache(1 << 14)
def stems(text: str) -> frozenset[str]:
    """The beginnings of the words of a name or a sentence, so that "loans" meets "loan_id"."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    return frozenset(word.removesuffix("s")[:5] for word in words if word not in FILLER)


@lru_cache(1 << 14)
def find_values(text: str, source: str) -> Passage:
    """Find the quotations, tokens and runs of capitalised words in a prompt, instructions or an error."""
    tokens = list(_tokens(text))
    wording = ["^", "^", *(token.wording for token in tokens), "$"]
    values: dict[Scalar, Value] = {}
    counts: Counter[str] = Counter()
    for start, end, found in _spans(tokens):
        kind = "text" if tokens[start].quoted and kind_of(found) in ("word", "name") else kind_of(found)
        far, before, after = wording[start], wording[start + 1], wording[end + 2]
        place = f"far:{far} before:{before} after:{after} between:{before},{after} lead:{far},{before}"
        if kind in ("word", "name") and end - start == 1:
            form, topic = f"word:{found.lower()}", ""
        else:
            form = topic = f"{source}:{kind}#{counts[kind]}"
        origin = f"{source} {source}:{kind} {looks(found)} {form} {place}"
        if (key := key_of(found)) not in values:
            values[key] = Value(key, found, kind, intern(f"{before} {after}"), intern(origin), topic=intern(topic))
            counts[kind] += 1
    return Passage(values, " ".join(dict.fromkeys(word for word in wording[2:-1] if word not in FILLER)))


class _Word(NamedTuple):
    text: str
    quoted: bool
    ends_phrase: bool

    @property
    def wording(self) -> str:
        kind = "text" if self.quoted else kind_of(self.text)
        return self.text.lower() if kind in ("word", "name") else f"<{kind}>"

    @property
    def capitalised(self) -> bool:
        return not self.quoted and self.text[0].isupper() and self.text.lower() not in FILLER


def _tokens(text: str) -> Iterator[_Word]:
    for match in _TOKEN.finditer(text):
        if match[1]:
            yield _Word(match[1], quoted=True, ends_phrase=True)
        elif bare := re.sub(r"['’]s$", "", match[0].lstrip("([{<'‘`*$€£").rstrip(".,;:!?)]}>'’`*%")):
            yield _Word(bare, quoted=False, ends_phrase=not match[0].endswith(bare))


def _spans(tokens: list[_Word]) -> Iterator[tuple[int, int, str]]:
    """Each value's first token, the token after its last, and its text."""
    for start, token in enumerate(tokens):
        word = token.text.lower()
        if token.quoted or word not in FILLER or (token.text == "A" and start):
            yield start, start + 1, token.text
        if word in _NUMBER_WORDS:
            yield start, start + 1, str(_NUMBER_WORDS.index(word))
        end = start + 1
        while end < min(len(tokens), start + _LONGEST_NAME) and _joined(tokens[end - 1], tokens[end]):
            end += 1
        if end - start > 1:
            yield start, end, " ".join(each.text for each in tokens[start:end])


def _joined(left: _Word, right: _Word) -> bool:
    return left.capitalised and right.capitalised and not left.ends_phrase
