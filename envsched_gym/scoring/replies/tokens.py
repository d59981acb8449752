"""Text as tokens whose keys are equal when they mean the same, in any script. Reading takes linear time."""

import re
import unicodedata
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from envsched_gym.scoring.replies.lexicon import MONTHS, MULTIPLES, NUMBER_WORDS, UNITS
from envsched_gym.scoring.replies.respelling import DAY, ENGLISH_MONTH, normalised, respelt

Kind = Literal["number", "date", "time", "instant", "code", "word", "mark"]


class Token(NamedTuple):
    kind: Kind
    key: Hashable
    """A `Decimal`, (year or 0, month, day), a time as text, an aware `datetime`, or else case-folded text."""
    text: str
    readings: tuple[tuple["Token", ...], ...] = ()
    """What else it may be: "101,102" is one number or two."""


_LONGEST = 64  # characters of a token that is read for its meaning
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0dff])"
_END = rf"(?!{_LETTER}|[-./:@,]\d)"
_INSTANT = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|(?:\+|(?<=:\d\d:\d\d)-)\d\d:?\d\d)"
_SIGN = rf"(?:(?<!{_LETTER})(?<![)%-])-(?=\.?\d))?"
_TOKEN = re.compile(
    r"(?>[a-z]+|[A-Z](?!an|eb|ar|pr|ay|un|ul|ug|ep|ct|ov|ec)[a-z]+)(?=[ ,!?]|\. )"  # most tokens, and so first
    rf"|(?=\d)(?:{_INSTANT}|\d{{4}}-\d\d-\d\dT(?=\d)|(?:\d{{4}} ?[年년] ?)?\d\d? ?[月월] ?\d\d? ?[日号일]"
    rf"|{DAY}\.? (?:of |de )?(?!may )(?i:{'|'.join(MONTHS)})(?:\.?,? (?:de )?\d{{4}})?{_END}"
    rf"|\d\d?(?:[:.]\d\d)? ?(?i:[ap]\.?m){_END})"
    rf"|(?=[A-Z])(?:{ENGLISH_MONTH})\.? (?:the )?{DAY}(?:,? \d{{4}})?{_END}"
    rf"|{_SIGN}(?:\d{{1,3}}(?: \d{{3}}){{1,5}}(?:[.,]\d+)?{_END}|[\d.]{{1,20}} (?:{'|'.join(MULTIPLES)}){_END}"
    rf"|(?>(?:(?<![\w.])\.(?=\d))?{_LETTER}+(?:(?:[-./@_]|(?<=\d)(?:[:,']|(?<=\de)\+)(?=\d)|(?<=\de)\+){_LETTER}+)*)"
    r"(?:(?<=[A-Za-z])(?:\+\+|(?<=\b[A-Z])[-+#]|(?<=\bAB)[-+])(?!\w))?)"
    r"|[^ \t\r]"
)

_PLAIN_NUMBER = re.compile(r"-?(?:(?:[1-9]\d*|0)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?")
_POINT_DECIMAL = re.compile(r"-?[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:['\ ]\d{3})+)(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"-?(?:[1-9]\d{0,2}(?:[. ]\d{3})+(?:,\d+)?|(?:[1-9]\d*|0),\d+)")
_AMOUNT = re.compile(
    r"(?:(?i:usd|eur|gbp|chf|rs\.?)(?=\d))?(-?[\d.,']*\d)(?:[-/]([^\W\d][\w/-]{2,})|\ ?([^\W\d][\w/]*))?"
)
_TIME = re.compile(r"(\d\d?)(?:(?::|\.(?=\d\d ?[ap]))(\d\d))?(?::(\d\d))?(?: ?([ap])\.?m)?")
_NUMERIC_DATE = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)t?|(\d\d?)([-/.])(\d\d?)\6(\d{4})")


def tokens_of(text: str, markup: bool = False) -> list[Token]:
    """Emphasis is dropped, unless `markup` is to count."""
    pieces = _TOKEN.findall(normalised(text) if markup else respelt(normalised(text)))
    return [token for each in pieces for token in (_read(each) if len(each) <= _LONGEST else _long(each))]


def number(value: Decimal, text: str = "") -> Token:
    return Token("number", value, text or str(value))


def _long(text: str) -> tuple[Token, ...]:
    parts = text.split(",")
    readings = (tuple(Token("code", each, each) if len(each) > _LONGEST else _read(each)[0] for each in parts),)
    return (Token("code", text.casefold(), text, readings if len(parts) > 1 else ()),)


@lru_cache(1 << 16)
def _read(text: str) -> tuple[Token, ...]:
    folded = text.casefold()
    if len(text) == 1 and not text.isalnum():
        is_content = unicodedata.category(text) in ("So", "Mn", "Mc") and text != "°"
        return (Token("word" if is_content else "mark", text, text),)
    if not any(map(str.isdigit, text)):
        spelt = ((number(Decimal(NUMBER_WORDS[folded]), text),),) if folded in NUMBER_WORDS else ()
        return (Token("code" if "@" in text else "word", folded, text, spelt + _pieces(text)),)
    return _as_date(text, folded) or _as_time(text, folded) or _as_amount(text) or (_code(text),)


def _code(text: str) -> Token:
    return Token("code", text.casefold(), text, _pieces(text))


def _pieces(text: str) -> tuple[tuple[Token, ...], ...]:
    """The readings in which a comma, a slash or a hyphen stands between values."""
    splits = (text.split(mark) for mark in ",/-" if mark in text.strip("-"))
    return tuple(tuple(token for part in parts if part for token in _read(part)) for parts in splits)


def _as_amount(text: str) -> tuple[Token, ...]:
    if found := _as_number(text):
        return found
    if not (amount := _AMOUNT.fullmatch(text)) or not (found := _as_number(amount[1])):
        return ()
    unit = amount[2] or amount[3]
    if unit in MULTIPLES and isinstance(value := found[0].key, Decimal):
        return (number(value * MULTIPLES[unit], text),)
    if unit and not amount[2] and (unit if len(unit) == 1 else unit.casefold()).partition("/")[0] not in UNITS:
        return ()
    return (*found, *(_read(unit) if unit else ()))


def _as_number(text: str) -> tuple[Token, ...]:
    values = []
    if _PLAIN_NUMBER.fullmatch(text) or _POINT_DECIMAL.fullmatch(text):
        values.append(number(Decimal(re.sub("[,' ]", "", text)), text))
    if _COMMA_DECIMAL.fullmatch(text):
        values.append(number(Decimal(re.sub("[. ]", "", text).replace(",", ".")), text))
    if values and " " in text:
        apart = tuple(token for part in text.split() for token in _read(part))
        return (values[0]._replace(readings=(apart,)),)
    readings = (*_pieces(text), *((each,) for each in values[1:]))
    return (values[0]._replace(readings=readings),) if values else ()


def _as_time(text: str, folded: str) -> tuple[Token, ...]:
    if not (found := _TIME.fullmatch(folded)) or not (found[2] or found[4]):
        return ()
    hour = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    return (Token("time", f"{hour:02}:{found[2] or '00'}:{found[3] or '00'}", text),)


def _as_date(text: str, folded: str) -> tuple[Token, ...]:
    def day(year: int, month: int, of_month: int) -> list[Token]:
        return [Token("date", (year, month, of_month), text)] * (1 <= month <= 12 and 1 <= of_month <= 31)

    if re.fullmatch(_INSTANT, text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            date, time = day(moment.year, moment.month, moment.day)[0], Token("time", f"{moment:%H:%M:%S}", text)
            return (Token("instant", moment, text, ((date, time), (date,), (time,))),)
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    month = next((each for each in re.findall(r"[^\W\d]{3,}", folded) if each in MONTHS), None)
    parts: list[Token] = []
    if found := _NUMERIC_DATE.fullmatch(folded):
        first, second, third = numbers
        days = day(first, second, third) if found[1] else day(third, second, first) + day(third, first, second)
    elif month and " " in text:
        days = day(sum(numbers[1:]), MONTHS[month], numbers[0])
        parts = [Token("word", month, month), *(number(Decimal(each)) for each in numbers)]
    elif text[-1] in "日号일":
        days = day(*[0, *numbers][-3:])
    else:
        return ()
    if not days and " " in text:  # as in "45 March"
        return tuple(token for part in re.findall(r"\w+", text) for token in _read(part))
    return tuple(each._replace(readings=tuple((other,) for other in days[1:] + parts)) for each in days[:1])
