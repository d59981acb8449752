"""What the words beside a value say of it."""

import re
from collections.abc import Container, Sequence

from envsched_gym.scoring.replies.lexicon import stem, words
from envsched_gym.scoring.replies.phrases import Span
from envsched_gym.scoring.replies.tokens import Token

_REACH = 8  # tokens
_SILENT = words("$ € £ ¥ ₹ # \" ' _ « » 「 」 { } [ ] %")
_FILLER = r"(?: (?:a|an|the|be|equal|equals|exactly|really|actually|even|it|is|s|that|think|believe|§))"
_NEGATION = re.compile(
    rf"(?: (?:not|never|neither|nor|rather than|instead of|other than|anything but|cannot be){_FILLER}*"
    r"| (?:nicht|keine?n?|pas|non(?: è| sono)?|no (?:es|son)|não(?: é| são)?|niet|не|ليس|不 是|并 非|不 为|不 等 于))$"
)
_WIDE_NEGATION = re.compile(rf" (?:not|never|no longer)(?:{_FILLER}| (?:~|in|at|on|to|have|by))*$")
_INABILITY = re.compile(r" (?:could|would|will|have|has|had|did|may|must) not(?! be)(?: \S+)?(?: §| the)*$")
_DENIED_AFTERWARDS = re.compile(
    r"(?: \w+)? (?:is|was|would be) (?:wrong|incorrect|not (?:it|correct|right|the (?:answer|right|correct|§)))\b"
    r"|(?: \w){0,2} (?:で は (?:な|あ り ま せ)|じ ゃ (?:な|あ り ま せ)|아 [니닙닌])"
)
_DOUBT = re.compile(
    rf" (?:maybe|perhaps|possibly|(?:might|could|may)(?: also)? be|guess|not sure (?:if|whether)){_FILLER}*$"
)
_BOUND = re.compile(r"(?<! no)(?<! not) (?:more|less|fewer|greater) than$")
_VAGUE = re.compile(r"(?: \w+)?(?: ,)? or (?:so|more|less|not|something|thereabouts)\b(?! \w+ \w)")
_OR = re.compile(
    r"(?: \w+){0,2}?(?: [,(])? (?:or|/|vs|oder|ou|o|или|أو|या"
    r"|或(?: 者)?|还 是|ま た は|か|또 는|maybe|perhaps|possibly)"
    rf"(?:{_FILLER}| (?:else|maybe|perhaps|possibly|could|might|also|~|\.))*"
)
_LISTED = re.compile(r"(?: (?:[-,;|、•\n]|and))*")
_COMPARED = re.compile(
    r" (?:than|over|ahead of|beats|beat|unlike|versus|vs|against|compared (?:to|with))(?: §| ~| the| other| s| for)*$"
)
_FORMER = re.compile(r" (?:from|previously|previous|old|former)(?: (?!to\b|now\b|new\b|\.)\S+){0,5}$")
_PATTERNS = (
    _NEGATION,
    _WIDE_NEGATION,
    _INABILITY,
    _DENIED_AFTERWARDS,
    _DOUBT,
    _BOUND,
    _VAGUE,
    _OR,
    _LISTED,
    _COMPARED,
    _FORMER,
)
_GRAMMAR = frozenset(word for each in _PATTERNS for word in re.findall(r"\w+", each.pattern.replace(r"\b", " ")))


class Stance:
    """`names` are the stems of the value's field, and `topic` those of the request."""

    def __init__(self, tokens: Sequence[Token], names: Container[str], topic: Container[str]) -> None:
        self._tokens, self._names, self._topic = tokens, names, topic

    def negates(self, span: Span, wide: bool = False) -> bool:
        """`wide` lets the request's own words stand between, as in "does not owe 45"."""
        if _DENIED_AFTERWARDS.match(self._after(span)):
            return True
        before = self._before(span)
        if not (_NEGATION.search(before) or (wide and _WIDE_NEGATION.search(before))):
            return False
        return not _INABILITY.search(before)

    def doubts(self, span: Span, is_question: bool) -> bool:
        before = self._before(span)
        vague = is_question and (_BOUND.search(before) or _VAGUE.match(self._after(span)))
        return bool(vague or _DOUBT.search(before))

    def compares_with(self, span: Span) -> bool:
        return bool(_COMPARED.search(self._before(span)))

    def replaces(self, span: Span) -> bool:
        return bool(_FORMER.search(self._before(span)))

    def offers_either(self, first: Span, second: Span) -> bool:
        return second.start - first.stop <= _REACH and bool(_OR.fullmatch(self._text(first.stop, second.start)))

    def lists(self, first: Span, second: Span) -> bool:
        return second.start - first.stop <= _REACH and bool(_LISTED.fullmatch(self._text(first.stop, second.start)))

    def _before(self, span: Span) -> str:
        return self._text(max(span.start - _REACH, 0), span.start)

    def _after(self, span: Span) -> str:
        return self._text(span.stop, span.stop + _REACH)

    def _text(self, start: int, stop: int) -> str:
        """A space before each token. § stands for a word of the field's name, and ~ for one of the request."""
        return "".join([f" {self._word(each)}" for each in self._tokens[start:stop] if each.key not in _SILENT])

    def _word(self, token: Token) -> str:
        word = token.text.casefold()
        if token.kind != "word" or word in _GRAMMAR or len(word) < 3:
            return word
        return "§" if stem(word) in self._names else "~" if stem(word) in self._topic else word
