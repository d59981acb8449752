"""What the words beside a value say of it."""

import re
from bisect import bisect_left
from collections.abc import Container, Hashable, Sequence

from envsched_gym.scoring.replies.lexicon import FUNCTION_WORDS, stem, words
from envsched_gym.scoring.replies.phrases import Span
from envsched_gym.scoring.replies.tokens import Token

_REACH = 8  # tokens
_SILENT = words("$ € £ ¥ ₹ # \" ' _ « » 「 」 { } [ ] %")
_FILLER = r"(?: (?:a|an|the|be|equal|equals|exactly|really|actually|even|it|is|s|that|think|believe|§))"
_NEGATION = re.compile(
    rf"(?: (?:not|never|neither|nor|rather than|instead of|other than|anything but|cannot (?:be|say|confirm)){_FILLER}*"
    r"| (?:nicht|keine?n?|pas|non(?: è| sono)?|no (?:es|son)|não(?: é| são)?|niet|не|ليست?"
    r"|不 是|并 非|不 为|不 等 于))$"
)
_WIDE_NEGATION = re.compile(rf" (?:not|never|no longer)(?:{_FILLER}| (?:~|in|at|on|to|have|by))*$")
_NEGATED_VERB = re.compile(r" (?:no|não|non|не) \S+$")
_INABILITY = re.compile(r" (?:could|would|will|have|has|had|did|may|must) not(?! be)(?: \S+)?(?: §| the)*$")
_DENIED_AFTERWARDS = re.compile(
    r"(?: \w+)? (?:is|was|would be) (?:wrong|incorrect|not (?:it|correct|right|the (?:answer|right|correct|§)))\b"
    r"|(?: \w){0,2} (?:で は (?:な|あ り ま せ)|じ ゃ (?:な|あ り ま せ)|아 [니닙닌]|नहीं)"
)
_DOUBT = re.compile(
    rf" (?:maybe|perhaps|possibly|probably|(?:might|could|may)(?: also)? be|guess|not sure (?:if|whether)){_FILLER}*$"
    r"| (?:vielleicht|peut-être|quizás?|tal vez|talvez|forse|возможно"
    r"|可 能|也 许|た ぶ ん|多 分|아 마|ربما|शायद)(?: \S+){0,2}$"
)
_BOUND = re.compile(r"(?<! no)(?<! not) (?:more|less|fewer|greater) than$| one or$")
_VAGUE = re.compile(r"(?: \w+)?(?: ,)? or (?:so|more|less|not|something|thereabouts)\b(?! \w+ \w)")
_OR = re.compile(
    r"(?: \w+){0,2}?(?: [,(])? (?:or|/|vs|oder|ou|o|или|أو|या"
    r"|或(?: 者)?|还 是|ま た は|か|또 는|maybe|perhaps|possibly)"
    rf"(?:{_FILLER}| (?:else|maybe|perhaps|possibly|could|might|also|~|\.))*"
)
_LISTED = re.compile(r"(?: (?:[-,;|、\n]|• [.)]|•|and))*")
_COMPARED = re.compile(
    r" (?:than|over|ahead of|beats|beat|unlike|versus|vs|against|compared (?:to|with))(?: §| ~| the| other| s| for)*$"
)
_FORMER = re.compile(r" (?:from|previously|previous|old|former)(?: (?!to\b|now\b|new\b|\.)\S+){0,5}$")
_ROUNDED = re.compile(r" (?:about|around|roughly|approximately|≈)$")
_SUGGESTION = re.compile(r"(?:would you|do you want|shall i|should i|want me|if you)\b")
_ENDS = words(". ! ? 。") | {"\n"}
_PATTERNS = (
    *(_NEGATION, _WIDE_NEGATION, _NEGATED_VERB, _INABILITY, _DENIED_AFTERWARDS, _DOUBT, _BOUND, _VAGUE, _OR),
    *(_LISTED, _COMPARED, _FORMER, _ROUNDED),
)
_GRAMMAR = frozenset(word for each in _PATTERNS for word in re.findall(r"[\w-]+", each.pattern.replace(r"\b", " ")))
_CUES = _GRAMMAR - FUNCTION_WORDS | {"might", "could", "may", "so", "नहीं"}


class Stance:
    """`names` are the stems of the value's field, and `topic` those of the request."""

    def __init__(self, tokens: Sequence[Token], names: Container[str], topic: Container[str], is_english: bool) -> None:
        self._tokens, self._names, self._topic, self._is_english = tokens, names, topic, is_english
        self._cues = [at for at, each in enumerate(tokens) if each.key in _CUES]
        self._befores: dict[int, str] = {}

    def negates(self, span: Span, wide: bool = False) -> bool:
        """`wide` lets the request's own words stand between, as in "does not owe 45"."""
        if not self._has_a_cue(span):
            return False
        if _DENIED_AFTERWARDS.match(self._after(span)):
            return True
        before = self._before(span)
        widely = _WIDE_NEGATION if self._is_english else _NEGATED_VERB
        if not (_NEGATION.search(before) or (wide and widely.search(before))):
            return False
        return not _INABILITY.search(before)

    def doubts(self, span: Span, is_question: bool) -> bool:
        if not self._has_a_cue(span):
            return False
        before = self._before(span)
        vague = is_question and (_BOUND.search(before) or _VAGUE.match(self._after(span)))
        return bool(vague or _DOUBT.search(before))

    def compares_with(self, span: Span) -> bool:
        return bool(_COMPARED.search(self._before(span)))

    def suggests(self, span: Span) -> bool:
        """Whether it stands in an offer, such as "Would you like to switch to Green?"."""
        return bool(_SUGGESTION.match(" ".join(map(str, self.lead(span)[:3]))))

    def lead(self, span: Span) -> list[Hashable]:
        """The keys from the start of its sentence."""
        first = max(span.start - 3 * _REACH, 0)
        start = max((at + 1 for at in range(first, span.start) if self._tokens[at].key in _ENDS), default=first)
        return [each.key for each in self._tokens[start : span.start] if each.key not in _SILENT]

    def is_queried(self, span: Span) -> bool:
        return any(each.key == "?" for each in self._tokens[span.stop : span.stop + 1])

    def is_a_term(self, span: Span) -> bool:
        return self._before(span).endswith((" +", " ×")) or self._after(span).startswith((" +", " ×"))

    def is_past(self, span: Span) -> bool:
        near = self._tokens[max(span.start - 3, 0) : span.start]
        return [each.key for each in near if each.key not in _SILENT][-2:] == ["(", "was"]

    def rounds(self, span: Span) -> bool:
        return bool(_ROUNDED.search(self._before(span)))

    def replaces(self, span: Span) -> bool:
        return bool(_FORMER.search(self._before(span)))

    def offers_either(self, first: Span, second: Span) -> bool:
        return second.start - first.stop <= _REACH and bool(_OR.fullmatch(self._text(first.stop, second.start)))

    def lists(self, first: Span, second: Span) -> bool:
        return second.start - first.stop <= _REACH and bool(_LISTED.fullmatch(self._text(first.stop, second.start)))

    def _has_a_cue(self, span: Span) -> bool:
        """Most values have no word near them that any pattern needs."""
        at = bisect_left(self._cues, span.start - _REACH)
        return at < len(self._cues) and self._cues[at] < span.stop + _REACH

    def _before(self, span: Span) -> str:
        if span.start not in self._befores:
            self._befores[span.start] = self._text(max(span.start - _REACH, 0), span.start)
        return self._befores[span.start]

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
