"""One reply, with the wanted values and the others that stand in it."""

from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations, islice

from envsched_gym.scoring.replies.lexicon import CURRENCIES, ENGLISH, FUNCTION_WORDS, NUMBER_WORDS, stem
from envsched_gym.scoring.replies.phrases import Phrases, Span, aliases, exact, settled, spellings
from envsched_gym.scoring.replies.seen import Seen, prose
from envsched_gym.scoring.replies.shapes import is_small
from envsched_gym.scoring.replies.tokens import Token, number, tokens_of
from envsched_gym.scoring.replies.wanted import Scene, Wanted

MOST_VALUES = 400
"""In one reply. Past it the reply is a dump, and is not read further."""
_MOST_TERMS = 16


class Reading:
    def __init__(self, reply: str, wanted: Wanted, scene: Scene) -> None:
        self.wanted, self.scene, self.seen, self._reply = wanted, scene, Seen(scene), reply
        texts = [text for slot in wanted.slots for text in slot.texts]
        keys = aliases(key for text in texts for spelling in spellings(text) for key in spelling)
        tokens = tokens_of(reply)
        self.is_english = not ENGLISH.isdisjoint(self.seen.prompt.keys) or any(each.key in ENGLISH for each in tokens)
        tokens = settled(tokens, [keys, self._seen_readings(tokens)], not self.is_english)
        figures = [key for key in keys if isinstance(key, Decimal)]
        self.tokens = [
            self._figure(tokens, at, figures) if each.kind == "number" else each for at, each in enumerate(tokens)
        ]
        self.hits = {slot: list(Phrases(slot.texts).find(self.tokens)) for slot in wanted.slots}
        self._taken = {at for hits in self.hits.values() for each in hits for at in range(each.start, each.stop)}

    @cached_property
    def values(self) -> list[Span]:
        """Those that no slot wants: what a result showed, and every other number, date, time and code."""
        found = [span for each in self.seen.phrases() for span in islice(each.find(self.tokens), 2 * MOST_VALUES)]
        for at, token in enumerate(self.tokens):
            if token.kind not in ("word", "mark"):
                found.append(Span(at, at + 1, (token.key,)))
            elif NUMBER_WORDS.get(str(token.key), 0) > 1:
                found.append(Span(at, at + 1, (token.readings[0][0].key,)))
        return outermost([each for each in found if not self.is_wanted(each)])

    @cached_property
    def words(self) -> dict[int, str]:
        """By place, those that are no part of a value."""
        valued = self._taken.union(*(range(each.start, each.stop) for each in self.values))
        places = (at for at, each in enumerate(self.tokens) if each.kind == "word" and each.key != "and")
        return {at: str(self.tokens[at].key) for at in places if at not in valued}

    @cached_property
    def own_words(self) -> set[int]:
        """The places of those that are no field's name either."""
        return {at for at, word in self.words.items() if stem(word) not in self.seen.names}

    @cached_property
    def sums(self) -> set[Decimal]:
        """What one step of arithmetic gives from the numbers that the request and the reply rest on."""
        stated = [each.key for at, each in enumerate(self.tokens) if at in self._taken or each.key in self.seen]
        keys = dict.fromkeys([*stated, *(each.key for each in self.seen.prompt.tokens)])
        terms = [each for each in keys if isinstance(each, Decimal) and 1 < abs(each) < 10**15][:_MOST_TERMS]
        return {abs(each) for a, b in combinations(terms, 2) for each in (a + b, a - b, a * b)}

    @cached_property
    def in_bold(self) -> set[Hashable]:
        tokens = tokens_of("\n".join(self._reply.split("**")[1::2]))
        written = {each.text for each in tokens}
        return {each.key for each in self.tokens if each.text in written}

    def names(self, known: list[Span]) -> Iterator[Span]:
        """Capitalised words that are no known value, and begin no clause."""
        taken, start = self._taken.union(*(range(each.start, each.stop) for each in known)), None
        for at, token in enumerate([*self.tokens, Token("mark", ".", ".")]):
            if token.text.istitle() and token.key not in FUNCTION_WORDS and at not in taken:
                start = at if start is None else start
            elif start is not None:
                if token.kind == "mark" or token.key in ("or", "and"):
                    yield Span(start, at, tuple(each.key for each in self.tokens[start:at]))
                start = None

    def is_wanted(self, span: Span) -> bool:
        return self._taken.issuperset(range(span.start, span.stop))

    def is_asked(self, span: Span) -> bool:
        return self.seen.prompt.keys.issuperset(span.phrase)

    def is_touched(self, span: Span) -> bool:
        return self.wanted.acts and self.seen.touched.issuperset(span.phrase)

    def is_context(self, span: Span) -> bool:
        return self.is_asked(span) or self.is_touched(span) or prose(self.wanted.context).keys.issuperset(span.phrase)

    def label(self, span: Span) -> set[Hashable]:
        """The stems and the currency that stand next to a value, and so say what it is."""
        before = [each for each in self.tokens[max(span.start - 2, 0) : span.start] if each.key not in (",", "(", ":")]
        before = before if before and before[-1].key in CURRENCIES else before[-1:]
        beside = [each for each in before + self.tokens[span.stop : span.stop + 1] if each.key not in FUNCTION_WORDS]
        return {stem(str(each.key)) for each in beside if each.kind == "word" or each.key in CURRENCIES}

    def noun(self, span: Span) -> str:
        """The word after a number, or after the range that it begins. Empty if none says what is counted."""
        following = self.tokens[span.stop : span.stop + 3]
        if [each.key for each in following[:1]] == ["to"]:
            following = following[2:]
        keys = (str(each.key) for each in following[:1] if each.kind == "word" or each.key == "%")
        return next((key for key in keys if key not in FUNCTION_WORDS), "")

    def text(self, span: Span) -> str:
        return " ".join(each.text for each in self.tokens[span.start : span.stop])[:80]

    def _seen_readings(self, tokens: list[Token]) -> dict[Hashable, Hashable]:
        """For the tokens that may be read in several ways, the keys that the agent has seen."""
        unsure = [each for each in tokens if each.kind == "date" or (each.readings and each.kind != "word")]
        keys = {part.key for each in unsure for reading in ((each,), *each.readings) for part in reading}
        lacks_a_year = any(isinstance(key, tuple) and not key[0] for key in keys)
        return aliases([*(key for key in keys if key in self.seen), *(self._dates() if lacks_a_year else ())])

    def _dates(self) -> list[Hashable]:
        return self.seen.dates() + [key for key in prose(self.wanted.context).keys if isinstance(key, tuple)]

    def _figure(self, tokens: list[Token], at: int, figures: list[Decimal]) -> Token:
        """A number as the wanted one that it is near enough to, or as a mark if it only numbers a line."""
        token, value = tokens[at], tokens[at].key
        if not isinstance(value, Decimal) or not -40 < value.adjusted() < 40:
            return token
        if is_small(value) and _numbers_a_line(tokens, at, value in figures):
            return Token("mark", "•", "•")
        if value in figures:
            return token
        _, digits, exponent = value.as_tuple()
        allowed = Decimal(repr(self.wanted.tolerance + self.wanted.residue))
        for figure in figures:
            recurs = len(figure.as_tuple().digits) > 9 and int(figure.as_tuple().exponent) < -6
            room = Decimal(5).scaleb(int(exponent) - 1) if recurs and len(digits) > 2 and int(exponent) < 0 else 0
            if abs(value - figure) <= max(room, allowed) or exact(value) == figure:
                return number(figure, token.text)
        return token._replace(key=exact(value))


def _numbers_a_line(tokens: list[Token], at: int, is_wanted: bool) -> bool:
    """As in "1. Pen", but not in "3. That is all.", which has no other line like it."""

    def starts_an_item(place: int) -> bool:
        after = [each.key for each in tokens[place + 1 : place + 3]]
        is_first = place == 0 or tokens[place - 1].key == "\n"
        return is_first and len(after) == 2 and after[0] in (".", ")") and after[1] != "\n"

    near = range(max(at - 200, 0), min(at + 200, len(tokens)))
    others = (place for place in near if place != at and tokens[place].kind == "number")
    return starts_an_item(at) and (
        (tokens[at].key == 1 and (at > 0 or not is_wanted)) or any(map(starts_an_item, others))
    )


def outermost(spans: list[Span]) -> list[Span]:
    """In order, without those that start inside another."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda each: (each.start, -each.stop)):
        if not kept or span.start >= kept[-1].stop:
            kept.append(span)
    return kept
