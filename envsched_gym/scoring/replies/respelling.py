"""Rewriting the many ways to put a sign, a time or a date into the few that tokens are read from."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from envsched_gym.scoring.replies.lexicon import ENGLISH_MONTHS

DAY = r"\d\d?(?:st|nd|rd|th|er)?"
ENGLISH_MONTH = "|".join(map(str.title, ENGLISH_MONTHS))

_TYPOGRAPHY = str.maketrans("‘’“”−‐‑–٫٬", "''\"\"----.,", "\u200b\u2060\ufeff")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_CURRENCY = r"(?:[$€£¥₹]|(?:USD|EUR|GBP|CHF) ?)?"
_LINK = r"(?: ?- ?| (?:to|and|or|until|through) (?:the )?)"
_MONTH_STARTS = "|".join(dict.fromkeys(name[:3].title() for name in ENGLISH_MONTHS))
_CLOCK = r"(?<![\w:.])(\d\d?(?::\d\d)?)"


class _Rule(NamedTuple):
    clues: list[str]
    """Quick to search for. Every text that the pattern matches has one."""
    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]


def _rule(clues: str, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> _Rule:
    return _Rule(clues.split("|"), re.compile(pattern), replacement)


def _with_its_month(found: re.Match[str]) -> str:
    """Both ends of "21 to 25 June" and of "June 21-25" are dates."""
    day, link, month, start, own_month, own_link = found.groups()
    return f"{day} {month} {link.strip()} " if day else f"{start} {own_link.strip()} {own_month} "


_RULES = (
    _rule("<!--|~~", r"(?s)<!--.*?(?:-->|$)|~~[^~\n]{1,200}~~", " "),  # what a reader would not see
    _rule("*|`|\\|{", r"\\(?:boxed|text\w{0,2}|math\w\w)\b|[*`\\]|(?<=\d)\{(?=,\})|(?<=\d\{,)\}", ""),
    _rule("'t|'T|an not", r"\b(?i:can't|won't|can not)\b", "cannot"),
    _rule("'t|'T", r"(?i:n't)\b", " not"),
    _rule(
        "-*|-$|-€|-£|-¥|-₹|-USD|-EUR|-GBP|-CHF|inus|egative|负|負|マ|마",
        r"(?:(?<![\w)])-|(?<![\d)] )\b(?i:minus|negative(?: \w+ of)?) |[负負]|マイナス|마이너스 ?)"
        rf"({_CURRENCY})(?=\.?\d)",
        r" \1 -",
    ),
    _rule("万|萬|만", r"(?<![\d.,])(\d{1,9}(?:\.\d{1,9})?) ?[万萬만]", lambda found: f"{Decimal(found[1]) * 10_000:f}"),
    _rule(
        "h0|h1|h2|h3|h4|h5|時|点|시| Uhr",
        r"(?<![\d.])(\d\d?)(?:h|[時点시] ?|\.(?=\d\d Uhr))(\d\d)(?!\d)[分분]?",
        r"\1:\2",
    ),
    _rule("o'clock| Uhr", rf"{_CLOCK}(?<!:\d\d) (?:o'clock|Uhr)", r"\1:00"),
    _rule("afternoon|evening|at night", rf"{_CLOCK} (?:in the (?:afternoon|evening)|at night)", r"\1 pm"),
    _rule("in the morning", rf"{_CLOCK} in the morning", r"\1 am"),
    _rule("下午|晚上|午後|오후", r"(?:下午|晚上|午後|오후) ?(\d\d?:\d\d)", r" \1 pm "),
    _rule(_MONTH_STARTS, rf"(?<![\w-])(\d\d?)-({ENGLISH_MONTH})-(\d{{4}})\b", r"\1 \2 \3"),
    _rule(
        _MONTH_STARTS,
        rf"(?<![\w:.,/-])(?:({DAY})({_LINK})(?={DAY} (?:of )?({ENGLISH_MONTH})\b)"
        rf"|(?=[A-Z])(({ENGLISH_MONTH}) {DAY})({_LINK})(?={DAY}(?!\w|[-./:,]\d| [a-z]+s\b)))",
        _with_its_month,
    ),
)
_ALL_CLUES = list(dict.fromkeys(clue for rule in _RULES for clue in rule.clues))
_CLUES = {False: _ALL_CLUES, True: [clue for clue in _ALL_CLUES if clue.isascii()]}


def normalised(text: str) -> str:
    """With ASCII digits, quotes and dashes."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)


def respelt(text: str) -> str:
    found = [clue for clue in _CLUES[text.isascii()] if clue in text]
    for clues, pattern, replacement in _RULES if found else ():
        if any(each in clues for each in found):
            text = pattern.sub(replacement, text)
    return text
