"""Whether a reply commits to a value, or offers others in its place."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations, islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from envsched_gym.scoring.replies.lexicon import CURRENCIES, ENGLISH, FUNCTION_WORDS, NUMBER_WORDS, SPANS, stem, words
from envsched_gym.scoring.replies.phrases import Phrase, Phrases, Span, aliases, exact, phrase_of, settled, spellings
from envsched_gym.scoring.replies.seen import Seen, name_stems, prose
from envsched_gym.scoring.replies.stance import Stance
from envsched_gym.scoring.replies.tokens import Token, number, tokens_of
from envsched_gym.scoring.replies.wanted import Scene, Slot, Wanted

_MOST_VALUES = 400  # in one reply, beyond the wanted ones; past it the reply is a dump, and is not read further
_FEW = 3  # values from other fields, beside one that stands in no sentence
_MOST_ALIKE, _MOST_OTHERS = 6, 16  # the same, beside one that does
_MOST_TERMS = 16
_SMALL = 10  # an unseen count up to this is the agent's own tally
_NEAR = 6  # tokens
_START = attrgetter("start")
_BREAKS = words(", ; | . ! ? ( ) 。 、") | {"\n"}


class Objection(NamedTuple):
    kind: str
    text: str


class Reading:
    """One reply, with the wanted values and the others that stand in it."""

    def __init__(self, reply: str, wanted: Wanted, scene: Scene) -> None:
        self._wanted, self._scene, self._seen = wanted, scene, Seen(scene)
        texts = [text for slot in wanted.slots for text in slot.texts]
        keys = aliases(key for text in texts for spelling in spellings(text) for key in spelling)
        tokens = tokens_of(reply)
        is_english = not ENGLISH.isdisjoint(self._seen.prompt.keys) or any(each.key in ENGLISH for each in tokens)
        unsure = any(each.kind != "word" and (each.readings or each.kind == "date") for each in tokens)
        tokens = settled(tokens, [keys, aliases(self._seen.keys)] if unsure else [keys], not is_english)
        figures = [key for key in keys if isinstance(key, Decimal)]
        self._tokens = [self._rounded(each, figures) if each.kind == "number" else each for each in tokens]
        self._hits = {slot: list(Phrases(slot.texts).find(self._tokens)) for slot in wanted.slots}
        self._taken = {at for hits in self._hits.values() for each in hits for at in range(each.start, each.stop)}

    def objection(self, slot: Slot) -> Objection | None:
        """None if the reply gives the slot's value, and commits to it."""
        if not (hits := self._hits[slot]):
            return Objection("absent", "")
        own = [phrase_of(text) for text in slot.texts]
        fields = set().union(*map(self._seen.fields_of, own))
        fields = {slot.field} if slot.field in fields or not fields else fields
        stance = Stance(self._tokens, name_stems(fields), self._seen.prompt.stems)
        asked = self._seen.prompt.keys.issuperset(own[0])
        is_question = not (self._wanted.acts or self._wanted.refuses or self._wanted.asks)
        wide = is_question and (slot.key == "answer" or ("?" in self._seen.prompt.keys and not asked))
        if len(hits) > _MOST_VALUES or len(self._values) > _MOST_VALUES:
            return Objection("dump", "lists it among too many values")
        others = self._others(slot, fields)
        if not (hits := [each for each in hits if not any(_is_inside(each, span) for span, rival in others if rival)]):
            return Objection("absent", "")
        if any(stance.negates(each, wide) for each in hits):
            return Objection("negation", "denies it")
        others = [(span, rival) for span, rival in others if not stance.negates(span, wide)]
        if not self._wanted.asks and (hedge := self._hedge(hits, others, stance, is_question)):
            return Objection("hedge", hedge)
        if rival := next(self._rivals(hits[0], others, stance), None):
            return Objection("rival", f"also offers {self._text(rival)!r}")
        if asked and wide and (rival := self._preferred(hits, others, stance)):
            return Objection("rival", f"does not choose it over {self._text(rival)!r}")
        if self._is_dump(hits, [span for span, _ in others]):
            return Objection("dump", "lists it among too many values")
        return None

    def _rounded(self, token: Token, figures: list[Decimal]) -> Token:
        """As the wanted number that it is near enough to, if there is one."""
        value = token.key
        if not isinstance(value, Decimal) or value in figures or not -40 < value.adjusted() < 40:
            return token
        _, digits, exponent = value.as_tuple()
        for figure in figures:
            recurs = len(figure.as_tuple().digits) > 9 and int(figure.as_tuple().exponent) < -6
            room = Decimal(5).scaleb(int(exponent) - 1) if recurs and len(digits) > 2 and int(exponent) < 0 else 0
            if (
                abs(value - figure) <= max(room, Decimal(repr(self._wanted.tolerance + self._wanted.residue)))
                or exact(value) == figure
            ):
                return number(figure, token.text)
        return token._replace(key=exact(value))

    @cached_property
    def _values(self) -> list[Span]:
        """Those that a result showed, and every other number, date, time and code."""
        found = [span for each in self._seen.phrases() for span in islice(each.find(self._tokens), 2 * _MOST_VALUES)]
        for at, token in enumerate(self._tokens):
            if token.kind not in ("word", "mark") and not self._numbers_a_line(at):
                found.append(Span(at, at + 1, (token.key,)))
            elif NUMBER_WORDS.get(str(token.key), 0) > 1:
                found.append(Span(at, at + 1, (token.readings[0][0].key,)))
        return _outermost([each for each in found if not self._taken.issuperset(range(each.start, each.stop))])

    def _others(self, slot: Slot, fields: set[str]) -> list[tuple[Span, bool]]:
        """The values that no slot wants, each with whether it is of this slot's field."""
        chosen = set()
        if (shape := _shape(phrase_of(slot.texts[0]))) == "text" or shape.startswith("code"):
            for phrases in self._scene.choices(slot.texts[0], fields | {slot.field}):
                for span in islice(phrases.find(self._tokens), _MOST_VALUES):
                    miscased = span.phrase in phrases.capitalised and self._is_lower(span) and not self._all_lower
                    if not (miscased or self._taken.issuperset(range(span.start, span.stop))):
                        chosen.add(span)
        spans = _outermost([*chosen, *self._values])
        return [(each, each in chosen or not fields.isdisjoint(self._seen.fields_of(each.phrase))) for each in spans]

    def _hedge(self, hits: list[Span], others: list[tuple[Span, bool]], stance: Stance, is_question: bool) -> str:
        if any(stance.doubts(each, is_question) for each in hits):
            return "does not commit to it"
        shape = _shape(hits[0].phrase)
        alike = [span for span, rival in others if rival or shape == _shape(span.phrase) != "text"]
        if shape == "text":  # a name that no table holds is a candidate too
            alike += islice(self._names([span for span, _ in others]), _MOST_VALUES)
        runs: list[list[Span]] = [[]]
        for first, second in pairwise(sorted([*hits, *alike], key=_START)):
            is_quoted = len(hits) > 1 and self._is_asked(first) and self._is_asked(second)
            if (first in hits) != (second in hits) and not is_quoted and stance.offers_either(first, second):
                return f"also offers {self._text(second if first in hits else first)!r}"
            runs[-1] += [first, second] if stance.lists(first, second) else []
            runs += [] if stance.lists(first, second) else [[]]
        alone = shape != "text" and not any(map(self._is_own_word, range(len(self._tokens))))
        for run in filter(None, runs):
            extra = {each.phrase for each in run if each not in hits and not self._is_touched(each)}
            unnamed = any(each.phrase in extra and self._is_unnamed(each, hits[0]) for each in run)
            if len(extra) > (not alone and not unnamed) and any(each in hits for each in run):
                return "lists it among other candidates"
        return ""

    def _rivals(self, hit: Span, others: list[tuple[Span, bool]], stance: Stance) -> Iterator[Span]:
        def is_set_aside(span: Span) -> bool:
            return stance.compares_with(span) or (self._wanted.acts and stance.replaces(span))

        for span, same_field in others:
            if self._is_context(span) or (is_set_aside(span) and not is_set_aside(hit)):
                continue
            unseen = not self._seen.keys.issuperset(span.phrase) and _is_like(span.phrase, hit.phrase)
            if (same_field and not self._is_a_namesake(span, hit)) or (unseen and not self._is_worked_out(span, hit)):
                yield span

    def _preferred(self, hits: list[Span], others: list[tuple[Span, bool]], stance: Stance) -> Span | None:
        """Where the request names the candidates, the reply chooses the one that it names most, or else first."""
        shape = _shape(hits[0].phrase)
        rivals = [
            span for span, rival in others if rival or (shape.startswith("code") and _shape(span.phrase) == shape)
        ]
        if not rivals:
            return None
        named = sorted([*hits, *rivals], key=_START)
        paired = {
            each for pair in pairwise(named) if stance.lists(*pair) or stance.offers_either(*pair) for each in pair
        }
        votes = Counter(each.phrase for each in named if each not in paired and not stance.compares_with(each))
        return None if votes and votes.most_common(1)[0][0] == hits[0].phrase else rivals[0]

    def _is_dump(self, hits: list[Span], others: list[Span]) -> bool:
        shown = {each.phrase for each in others if not (self._is_asked(each) or self._is_touched(each))}
        alike = sum(_shape(each) == _shape(hits[0].phrase) != "text" for each in shown)
        if len(shown) > _MOST_OTHERS or alike > _MOST_ALIKE:
            return True
        if len(shown) < _FEW or any(map(self._stands_in_a_sentence, hits)):
            return False
        return sum(map(self._is_own_word, range(len(self._tokens)))) < 2 * len(shown)

    def _stands_in_a_sentence(self, hit: Span) -> bool:
        """Whether its clause has a word that is neither a value nor a field's name."""
        for places, colons in (range(hit.start - 1, -1, -1), 1), (range(hit.stop, len(self._tokens)), 0):
            for at in places[:_NEAR]:
                colons -= self._tokens[at].key == ":"
                if colons < 0 or self._tokens[at].key in _BREAKS:
                    break
                if self._is_own_word(at):
                    return True
        return False

    def _is_worked_out(self, span: Span, hit: Span) -> bool:
        if not isinstance(value := span.phrase[0], Decimal):
            return False
        noun, unit = self._word_after(span), self._word_after(hit)
        if noun and noun != unit and noun not in FUNCTION_WORDS:
            is_span = (noun.removesuffix("s") in SPANS) and stem(noun) not in self._seen.prompt.stems
            was_read = self._seen.fields_of(hit.phrase) or not _is_small(hit.phrase[0])
            if is_span or (_is_small(value) and was_read):
                return True
        return abs(value) in self._sums

    @cached_property
    def _sums(self) -> set[Decimal]:
        """What one step of arithmetic gives from the numbers that the request and the reply rest on."""
        stated = [each.key for at, each in enumerate(self._tokens) if at in self._taken or each.key in self._seen.keys]
        keys = dict.fromkeys([*stated, *(each.key for each in self._seen.prompt.tokens)])
        terms = [each for each in keys if isinstance(each, Decimal) and 1 < abs(each) < 10**15][:_MOST_TERMS]
        return {abs(each) for a, b in combinations(terms, 2) for each in (a + b, a - b, a * b)}

    def _names(self, others: list[Span]) -> Iterator[Span]:
        """Capitalised words inside a sentence that are no known value."""
        known = self._taken.union(*(range(each.start, each.stop) for each in others))
        for at, token in enumerate(self._tokens):
            if token.text.istitle() and token.key not in FUNCTION_WORDS and at not in known:
                follows = at > 0 and self._tokens[at - 1].kind == "word" and self._tokens[at - 1].text.istitle()
                if not follows and self._word_after(Span(at, at + 1, ())) in ("", "or", "and"):
                    yield Span(at, at + 1, (token.key,))

    @cached_property
    def _valued(self) -> set[int]:
        return self._taken.union(*(range(each.start, each.stop) for each in self._values))

    @cached_property
    def _all_lower(self) -> bool:
        return all(self._is_lower(each) for hits in self._hits.values() for each in hits)

    def _is_own_word(self, at: int) -> bool:
        token = self._tokens[at]
        is_new = token.kind == "word" and token.key != "and" and at not in self._valued
        return is_new and stem(str(token.key)) not in self._seen.names

    def _is_unnamed(self, span: Span, hit: Span) -> bool:
        """Whether it is like the wanted value, and no word beside it says that it is something else."""
        beside = (
            self._tokens[span.stop : span.stop + 1]
            if span.start > hit.start
            else self._tokens[max(span.start - 1, 0) : span.start]
        )
        is_named = any(each.kind == "word" and each.key not in FUNCTION_WORDS for each in beside)
        return _is_like(span.phrase, hit.phrase) and not is_named and not self._is_asked(span)

    def _is_a_namesake(self, span: Span, hit: Span) -> bool:
        """Whether it is another field's value that happens to be equal, as the rate of €116 is to room 116."""

        def label(of: Span) -> set[Hashable]:
            before = [each for each in self._tokens[max(of.start - 2, 0) : of.start] if each.key not in (",", "(", ":")]
            beside = before[-1:] + self._tokens[of.stop : of.stop + 1]
            return {each.key for each in beside if each.kind == "word" or each.key in CURRENCIES} - FUNCTION_WORDS

        is_shared = self._seen.fields_of(span.phrase) - self._seen.fields_of(hit.phrase)
        return bool(is_shared and label(span) and label(span).isdisjoint(label(hit)))

    def _is_context(self, span: Span) -> bool:
        return (
            self._is_asked(span) or self._is_touched(span) or prose(self._wanted.context).keys.issuperset(span.phrase)
        )

    def _is_asked(self, span: Span) -> bool:
        return self._seen.prompt.keys.issuperset(span.phrase)

    def _is_touched(self, span: Span) -> bool:
        return self._wanted.acts and self._seen.touched.issuperset(span.phrase)

    def _is_lower(self, span: Span) -> bool:
        return self._tokens[span.start].text.islower()

    def _numbers_a_line(self, at: int) -> bool:
        keys = [each.key for each in self._tokens[max(at - 1, 0) : at + 3]]
        before, after = ["\n", *keys][at > 0], keys[1 + (at > 0) :]
        return before == "\n" and _is_small(self._tokens[at].key) and len(after) == 2 and after[0] in (".", ")")

    def _word_after(self, span: Span) -> str:
        following = self._tokens[span.stop : span.stop + 1]
        return next((str(each.key) for each in following if each.kind == "word" or each.key == "%"), "")

    def _text(self, span: Span) -> str:
        return " ".join(each.text for each in self._tokens[span.start : span.stop])[:80]


def _outermost(spans: list[Span]) -> list[Span]:
    """In order, without those that start inside another."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda each: (each.start, -each.stop)):
        if not kept or span.start >= kept[-1].stop:
            kept.append(span)
    return kept


def _is_inside(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _is_small(key: Hashable) -> bool:
    return isinstance(key, Decimal) and 0 <= key <= _SMALL and key == int(key)


def _shape(phrase: Phrase) -> str:
    key = phrase[0] if len(phrase) == 1 else ""
    if not isinstance(key, str):
        return type(key).__name__
    if "@" in key or any(map(str.isdigit, key)):
        return "code @" if "@" in key else "code " + re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", key))
    return "text"


def _is_like(phrase: Phrase, wanted: Phrase) -> bool:
    if _shape(phrase) != _shape(wanted) or _shape(wanted) == "text":
        return False
    first, second = phrase[0], wanted[0]
    if isinstance(first, Decimal) and isinstance(second, Decimal):
        return abs(max(first.adjusted(), 0) - max(second.adjusted(), 0)) <= 1
    return True
