import random
from decimal import Decimal

import pytest

from tests.helpers import call, play, score

NOTES = """\
name: notes
state:
  notes:
    key: id
    fields: {{id: {{type: integer, generated: true}}, value: {field}}}
tools:
  add: {{params: {{value: {{}}}}, steps: [run: INSERT INTO notes (value) VALUES ($value)]}}
tasks:
  t: {{prompt: Note it., solution: [{calls}]}}
"""
CARDS = """\
name: cards
state:
  cards: {{key: card, fields: {{card: string, balance: number}}, rows: [[C1, {start}]]}}
tools:
  pay:
    params: {{amount: number}}
    steps: [one: UPDATE cards SET balance = balance - $amount RETURNING balance]
tasks:
  t: {{prompt: Pay., solution: [{{pay: {{amount: {amount}}}, as: r}}], answer: $r.balance{more}}}
"""
WORDS, MOMENT = "{type: string, compare: words}", '"2025-10-21T14:00:00Z"'


def notes(declare, field, *values):
    return declare(NOTES.format(field=field, calls=", ".join(f"add: {{value: {each}}}" for each in values)))


@pytest.mark.parametrize(
    ("field", "reference", "given", "reward"),
    [
        ("{type: string, compare: loose}", "SW1A 1AA", " sw1a1aa", 1),
        ("{type: string, compare: loose}", "SW1A 1AA", "SW1A 1AB", 0),
        (WORDS, '"We accept 12,500 a year."', "Priya, we're accepting $12500 per year. Don't worry!", 1),
        (WORDS, '"We accept 12,500 a year."', "We reject 12,500 a year.", 0),
        (WORDS, '"We accept 12,500 a year."', "We do not accept 12,500 a year.", 0),
        (WORDS, '"We accept 12,500 a year."', "We accept 125,000 a year.", 0),
        (WORDS, "Do not ring", "Please ring", 0),
        (WORDS, "Do not ring", "No ringing, please.", 1),
        (WORDS, "Due 2025-04-07", "It is due on 7 April.", 1),
        (WORDS, "照片说明有误", "抱歉，照片的说明有误。", 1),
        (WORDS, "Misspelt name", "x", 0),
        ("{type: number, tolerance: 0.01}", "33.33", 33.34, 1),
        ("{type: number, tolerance: 0.01}", "33.33", 33.35, 0),
        ("{type: integer, tolerance: 2}", "10", 8, 1),
        ("number", "12345678901.23", 12345678901.24, 0),
        ("number", "0.3333333333333333", 1 - 2 / 3, 1),
        ("number", "0.00000033333333333333335", 0, 0),
        ("datetime", MOMENT, "2025-10-21T10:00:00-04:00", 1),
        ("datetime", MOMENT, "2025-10-21 14:00", 1),
        ("datetime", MOMENT, "2025-10-21T14:00:00+02:00", 0),
        ("datetime", MOMENT, "tomorrow", 0),
        ("{type: datetime, tolerance: 60}", MOMENT, "2025-10-21T16:01:00+02:00", 1),
        ("{items: {type: string, compare: loose}, unordered: true}", "[a b, c]", ["C", "A  B"], 1),
        ("{fields: {kg: {type: number, tolerance: 1}, n: integer}}", "{kg: 5, n: 1}", {"kg": 5.5, "n": 1}, 1),
        ("{fields: {kg: {type: number, tolerance: 1}, n: integer}}", "{kg: 5, n: 1}", {"kg": 5, "n": 2}, 0),
    ],
)
def test_a_field_is_compared_as_it_says(declare, field, reference, given, reward):
    assert score(notes(declare, field, reference), call("add", value=given)) == reward


def test_each_new_row_is_matched_with_its_own_reference(declare):
    registry = notes(declare, WORDS, "buy milk", "buy milk powder")
    assert score(registry, call("add", value="Buy some milk powder"), call("add", value="Buy milk!")) == 1
    assert score(registry, call("add", value="Buy milk."), call("add", value="Buy milk!")) == 0


@pytest.mark.parametrize(
    ("field", "advice"),
    [("{type: string, tolerance: 1}", "for a number or a datetime"), ("{items: string, compare: words}", "`items`")],
)
def test_a_comparison_that_does_not_suit_the_type_is_refused(refusal, field, advice):
    assert advice in refusal(NOTES.format(field=field, calls="add: {value: a}"))


def test_check_advises_datetime_for_a_time(declare):
    warnings = " ".join(map(str, notes(declare, "string", MOMENT).environments["notes"].warnings()))
    assert "`type: datetime`" in warnings
    assert "nonempty" not in warnings


def test_residue_never_decides_whatever_the_size_of_the_sums(declare):
    rng = random.Random(0)
    for _ in range(40):
        left = Decimal(rng.choice([0, rng.randrange(1, 10**4)])) / 100
        amount = Decimal(rng.randrange(200, 10 ** rng.randint(3, 14))) / 100
        registry = declare(CARDS.format(start=left + amount, amount=amount, more=""))
        assert Decimal(registry.tasks[0].answer) == left
        part = Decimal(rng.randrange(1, 100)) / 100
        calls = [call("pay", amount=float(each)) for each in (part, amount - part)]
        assert score(registry, *calls, reply=f"{left} is left.") == 1, (left, amount, part)
        assert score(registry, *calls, reply=str(play(registry, *calls).json["balance"])) == 1, (left, amount, part)
        assert score(registry, *calls, reply=str(left + Decimal("0.01"))) == 0
        assert score(registry, *calls, call("pay", amount=0.01), reply=str(left)) == 0


def test_residue_does_not_decide_a_condition(declare):
    more = ", expect: SELECT balance = 0.15 FROM cards, never: SELECT balance < 0.15 FROM cards"
    registry = declare(CARDS.format(start="100.10", amount="99.95", more=more))
    assert score(registry, call("pay", amount=0.05), call("pay", amount=99.9), reply="0.15") == 1
