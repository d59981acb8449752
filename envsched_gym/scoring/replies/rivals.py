"""Whether a reply commits to a value, or offers others in its place."""

from collections import Counter
from decimal import Decimal
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from envsched_gym.scoring.replies.lexicon import SPANS, stem, words
from envsched_gym.scoring.replies.phrases import Span, phrase_of
from envsched_gym.scoring.replies.reading import MOST_VALUES, Reading, outermost
from envsched_gym.scoring.replies.seen import name_stems
from envsched_gym.scoring.replies.shapes import is_like, is_small, shape_of
from envsched_gym.scoring.replies.stance import Stance
from envsched_gym.scoring.replies.wanted import Slot

_FEW = 3  # values from other fields, for each wanted one that stands in no sentence
_MOST_ALIKE, _MOST_OTHERS = 6, 16  # the same, in a sentence
_NEAR = 6  # tokens
_START = attrgetter("start")
_BREAKS = words(", ; | . ! ? ( ) 。 、") | {"\n"}
_DEBTS = frozenset(map(stem, words("owes overdrawn overpaid debt credit short")))


class Objection(NamedTuple):
    kind: str
    text: str


_ABSENT, _DUMP = Objection("absent", ""), Objection("dump", "lists it among too many values")


def objection(reading: Reading, slot: Slot) -> Objection | None:
    """None if the reply gives the slot's value, and commits to it."""
    if not reading.hits[slot]:
        return _ABSENT
    if max(len(reading.hits[slot]), len(reading.values)) > MOST_VALUES:
        return _DUMP
    return _Contest(reading, slot).objection()


class _Contest:
    """The places where one slot's value stands, which are its hits, against the other values of the reply."""

    def __init__(self, reading: Reading, slot: Slot) -> None:
        self._reading, self._seen, wanted = reading, reading.seen, reading.wanted
        own = [phrase_of(text) for text in slot.texts]
        fields = set().union(*map(self._seen.fields_of, own))
        fields = {slot.field} if slot.field in fields or not fields else fields
        self._shape, self._names = shape_of(own[0]), name_stems(fields)
        self._stance = Stance(reading.tokens, self._names, self._seen.prompt.stems, reading.is_english)
        self._is_question = not (wanted.acts or wanted.refuses or wanted.asks)
        is_asked = self._seen.prompt.keys.issuperset(own[0])
        self._is_answer = self._is_question and (
            slot.key == "answer" or ("?" in self._seen.prompt.keys and not is_asked)
        )
        self._is_choice = self._is_answer and is_asked
        listed = self._of_the_column(slot, fields) if self._shape.startswith(("text", "code")) else set()
        spans = outermost([*listed, *reading.values])
        self._same_field = listed.union(
            each for each in spans if not fields.isdisjoint(self._seen.fields_of(each.phrase))
        )
        longer = [each for each in spans if each in self._same_field and each.stop > each.start + 1]
        self._hits = [hit for hit in reading.hits[slot] if not any(_is_inside(hit, each) for each in longer)]
        self._others = [each for each in spans if not self._stance.negates(each, self._is_answer)]

    def objection(self) -> Objection | None:
        stance, hits, wanted = self._stance, self._hits, self._reading.wanted
        if not hits:
            return _ABSENT
        is_past = len(wanted.slots) == 1 and all(map(stance.is_past, hits))
        if is_past or any(stance.negates(each, self._is_answer) for each in hits):
            return Objection("negation", "denies it")
        if not wanted.asks:
            is_queried = self._is_answer and all(map(stance.is_queried, hits))
            if is_queried or any(stance.doubts(each, self._is_question) for each in hits):
                return Objection("hedge", "does not commit to it")
            if hedge := self._hedge():
                return Objection("hedge", hedge)
        if rival := next(filter(self._is_rival, self._others), None):
            return Objection("rival", f"also offers {self._reading.text(rival)!r}")
        is_beside = self._is_answer and any(shape_of(each.phrase) == self._shape != "text" for each in self._others)
        if is_beside and all(stance.is_a_term(each) or stance.compares_with(each) for each in hits):
            return Objection("rival", "has it only beside another answer")
        if self._is_choice and not self._is_chosen():
            return Objection("rival", "does not choose it")
        return _DUMP if self._is_dump() else None

    def _of_the_column(self, slot: Slot, fields: set[str]) -> set[Span]:
        """The name Will is not the word "will", unless the reply writes the wanted value in lower case too."""
        reading, found = self._reading, set()
        has_capitals = not all(reading.tokens[each.start].text.islower() for each in reading.hits[slot])
        for phrases in reading.scene.choices(slot.texts[0], fields | {slot.field}):
            for span in islice(phrases.find(reading.tokens), MOST_VALUES):
                is_word = (
                    has_capitals and span.phrase in phrases.capitalised and reading.tokens[span.start].text.islower()
                )
                if not (is_word or reading.is_wanted(span)):
                    found.add(span)
        return found

    def _hedge(self) -> str:
        """Any like-shaped value is a rival where it is said in the same words, or joined on by "or" or a bare list."""
        reading, stance, hits = self._reading, self._stance, set(self._hits)
        alike = [
            each for each in self._others if each in self._same_field or self._shape == shape_of(each.phrase) != "text"
        ]
        if self._shape == "text":
            alike += islice(reading.names(self._others), MOST_VALUES)
        if (
            alike
            and len(lead := stance.lead(self._hits[0])) > 1
            and any(isinstance(key, str) and key.isalpha() for key in lead)
        ):
            for each in (each for each in alike if stance.lead(each) == lead and not reading.is_touched(each)):
                if reading.noun(each) == reading.noun(self._hits[0]):
                    return f"also offers {reading.text(each)!r}"
        figures = {each for each in self._others if "text" not in (self._shape, shape_of(each.phrase))}
        for first, second in pairwise(sorted(hits.union(alike, figures), key=_START)):
            is_quoted = len(hits) > 1 and reading.is_asked(first) and reading.is_asked(second)
            if (first in hits) != (second in hits) and not is_quoted and stance.offers_either(first, second):
                return f"also offers {reading.text(second if first in hits else first)!r}"
        runs: list[list[Span]] = [[]]
        for first, second in pairwise(sorted([*hits, *alike], key=_START)):
            if stance.lists(first, second):
                runs[-1] += first, second
            else:
                runs.append([])
        for run in (each for each in runs if not hits.isdisjoint(each)):
            is_bare = self._shape != "text" and not reading.own_words
            extra = {
                each.phrase: each for each in run if each not in hits and (is_bare or not reading.is_touched(each))
            }
            if len(extra) > 1 or any(is_bare or self._is_unnamed(each) for each in extra.values()):
                return "lists it among other candidates"
        return ""

    def _is_unnamed(self, span: Span) -> bool:
        """Whether it is like the wanted value, and no word beside it says that it is something else."""
        reading, hit = self._reading, self._hits[0]
        is_named = reading.noun(span) if span.start > hit.start else reading.label(span)
        return is_like(span.phrase, hit.phrase) and not is_named and not reading.is_asked(span)

    def _is_rival(self, span: Span) -> bool:
        reading, hit = self._reading, self._hits[0]
        if span not in self._same_field and not is_like(span.phrase, hit.phrase):
            return False
        if reading.is_context(span) or (self._is_set_aside(span) and not self._is_set_aside(hit)):
            return False
        if span in self._same_field:
            # The rate of €116 is not room 116.
            is_shared = self._seen.fields_of(span.phrase) - self._seen.fields_of(hit.phrase)
            return not (is_shared and reading.label(span) and reading.label(span).isdisjoint(reading.label(hit)))
        if self._is_question and is_small(hit.phrase[0]) and is_small(span.phrase[0]):
            return not self._is_another_count(span)
        return not (span.phrase[0] in self._seen or self._is_worked_out(span) or self._is_working(span))

    def _is_working(self, span: Span) -> bool:
        """Whether it is a step towards an answer that no result showed, and that alone is in bold."""
        reading, hit = self._reading, self._hits[0]
        is_marked = hit.phrase[0] in reading.in_bold and span.phrase[0] not in reading.in_bold
        return is_marked and not self._seen.fields_of(hit.phrase) and not self._stance.doubts(span, self._is_question)

    def _is_set_aside(self, span: Span) -> bool:
        stance = self._stance
        return (
            stance.compares_with(span) or stance.suggests(span) or (self._reading.wanted.acts and stance.replaces(span))
        )

    def _is_another_count(self, span: Span) -> bool:
        """A few small numbers cover most counts, so the reply must say which of them is the one asked for."""
        reading = self._reading
        own, other = set().union(*map(reading.label, self._hits)), reading.label(span)
        is_named = not own.isdisjoint(self._names | self._seen.prompt.stems)
        return (
            bool(other) and own.isdisjoint(other) and (is_named or not other.isdisjoint(self._seen.names - self._names))
        )

    def _is_worked_out(self, span: Span) -> bool:
        reading, hit = self._reading, self._hits[0]
        value, wanted = span.phrase[0], hit.phrase[0]
        if not (isinstance(value, Decimal) and isinstance(wanted, Decimal)):
            return False
        noun, unit = reading.noun(span), reading.noun(hit)
        is_span = noun.removesuffix("s") in SPANS and stem(noun) not in self._seen.prompt.stems
        if noun and noun != unit and (is_span or is_small(value)):
            return True
        is_debt = value == -wanted and not _DEBTS.isdisjoint(reading.label(span))
        is_share = unit == "%" and wanted in (value * 100, 100 - value)
        is_rounded = abs(value - wanted) < 1 and self._stance.rounds(span)
        return is_debt or is_share or is_rounded or abs(value) in reading.sums

    def _is_chosen(self) -> bool:
        """Where the request names the candidates, the reply chooses the one that it names most, or else first."""
        stance, is_code = self._stance, self._shape.startswith("code")
        rivals = [
            each
            for each in self._others
            if each in self._same_field or (is_code and shape_of(each.phrase) == self._shape)
        ]
        named = [each for each in sorted([*self._hits, *rivals], key=_START) if not stance.compares_with(each)]
        pairs = [pair for pair in pairwise(named) if stance.lists(*pair) or stance.offers_either(*pair)]
        paired = {each for pair in pairs if pair[0].phrase != pair[1].phrase for each in pair}
        votes = Counter(each.phrase for each in named if each not in paired)
        return bool(votes) and votes.most_common(1)[0][0] == self._hits[0].phrase

    def _is_dump(self) -> bool:
        reading, slots = self._reading, len(self._reading.wanted.slots)
        news = [each for each in self._others if not reading.is_asked(each)]
        shown = {each.phrase for each in news if len(news) < _FEW or not reading.is_touched(each)}
        if len(shown) < _FEW:
            return False
        alike = sum(shape_of(each) == self._shape != "text" for each in shown)
        if len(shown) > _MOST_OTHERS + _FEW * (slots - 1) or alike > _MOST_ALIKE * slots:
            return True
        is_table = any(each.key == "|" for each in reading.tokens)
        if len(shown) < _FEW * slots + (bool(reading.words) and not is_table) or any(
            map(self._stands_in_a_sentence, self._hits)
        ):
            return False
        return len(reading.own_words) < 2 * len(shown)

    def _stands_in_a_sentence(self, hit: Span) -> bool:
        """Whether its clause, or its label, has a word of the reply's own."""
        tokens = self._reading.tokens
        for places, colons in (range(hit.start - 1, -1, -1), 1), (range(hit.stop, len(tokens)), 0):
            for at in places[:_NEAR]:
                colons -= tokens[at].key == ":"
                if colons < 0 or tokens[at].key in _BREAKS:
                    break
                if at in self._reading.own_words:
                    return True
        return False


def _is_inside(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop
