"""Comparing texts token by token: without regard to case or spacing, and numbers as numbers."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

Token = str | Decimal

_JOINED = r"\w+(?:[-./:@]\w+)*"  # dates, times, emails and codes are single tokens
_TYPOGRAPHY = str.maketrans("‘’“”−‐–", "''\"\"---")
_GROUPED = r"[1-9][0-9]{0,2}(?:,[0-9]{3})+|"


def _pattern(grouped: str) -> re.Pattern[str]:
    number = rf"(?:(?<![\w)])-)?(?>(?:{grouped}[1-9][0-9]*|0)(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)(?:e[-+]?[0-9]{{1,3}})?"
    return re.compile(rf"({number})(?!\w|[-./:@]\w)|({_JOINED}|\S)")


# "101,102" may be one number or two, so a reply is read both ways.
_READINGS = (_pattern(_GROUPED), _pattern(""))


def _tokens(text: str, reading: re.Pattern[str]) -> tuple[Token, ...]:
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY).strip().removesuffix(".")
    return tuple(Decimal(number.replace(",", "")) if number else word for number, word in reading.findall(folded))


@lru_cache(4096)
def _wanted(text: str) -> tuple[Token, ...]:
    return _tokens(text, _READINGS[0])


@lru_cache(256)
def _vocabulary(text: str) -> frozenset[Token]:
    """Provenance asks about one prompt once for every argument."""
    return frozenset(_tokens(text, _READINGS[0]))


def matches(reply: str, answer: str) -> bool:
    """Whether the whole reply is the answer."""
    return reply == answer or any(_tokens(reply, reading) == _wanted(answer) for reading in _READINGS)


def mentions(reply: str, phrase: str) -> bool:
    """Whether the phrase stands in the reply as whole tokens. A symbol such as the `#` of `#W123` may be left off."""
    wanted = _wanted(phrase.strip().lstrip("#$€£") or phrase)
    if not _vocabulary(reply).issuperset(wanted):
        return False
    tokens = _tokens(reply, _READINGS[0])
    return any(tokens[start : start + len(wanted)] == wanted for start in range(len(tokens) - len(wanted) + 1))
