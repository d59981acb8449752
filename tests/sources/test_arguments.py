"""Arguments are read alike however their schema is written, and reach the SQL unchanged."""

import json

import pytest

from tests.helpers import call, play

ECHO = """\
name: echo
state: {posts: {key: id, fields: {id: integer}, rows: [[9007199254740992], [9007199254740993]]}}
tools:
  echo: {params: %s, steps: [one: "SELECT $n AS n, typeof($n) AS kind"]}
  post: {params: {id: %s}, steps: [one: SELECT id FROM posts WHERE id = $id]}
tasks: {t: {prompt: Say yes., answer: yes}}
"""
INTEGERS = {
    "plain": {"n": {"type": "integer", "default": 7}},
    "a list of types": {"n": {"type": ["integer", "null"], "default": 7}},
    "Pydantic's optional": {"n": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 7}},
    "allOf": {"n": {"allOf": [{"type": "integer"}], "default": 7}},
    "an enum": {"n": {"enum": [5, 7], "default": 7}},
    "a reference": {
        "type": "object",
        "properties": {"n": {"$ref": "#/$defs/N"}},
        "$defs": {"N": {"type": "integer", "default": 7}},
    },
    "strict mode": {
        "type": "object",
        "properties": {"n": {"type": ["integer", "null"], "default": 7}},
        "required": ["n"],
    },
}


@pytest.mark.parametrize("form", INTEGERS)
def test_every_form_of_schema_types_a_value_and_takes_null_for_the_default(declare, form):
    registry = declare(ECHO % (json.dumps(INTEGERS[form]), "integer"))
    for arguments, wanted in ({"n": "5"}, 5), ({"n": 5.0}, 5), ({"n": None}, 7), ({}, 7):
        assert play(registry, call("echo", **arguments)).json == {"n": wanted, "kind": "integer"}


def test_a_union_keeps_a_value_that_fits_and_a_nested_null_takes_its_default(declare):
    inner = {"type": "object", "properties": {"days": {"type": "integer", "default": 3}}}
    registry = declare(
        ECHO % (json.dumps({"n": {"anyOf": [{"type": "integer"}, {"type": "string"}, inner]}}), "integer")
    )
    assert [play(registry, call("echo", n=n)).json["n"] for n in ("05", 5, {"days": None})] == ["05", 5, '{"days":3}']


@pytest.mark.parametrize("kind", ["integer", "number"])
def test_a_large_id_reaches_its_own_row_or_none(declare, kind):
    registry = declare(ECHO % ("{n: integer}", kind))
    for given in 9007199254740993, "9007199254740993":
        assert play(registry, call("post", id=given)).json == {"id": 9007199254740993}
    for digits in ["99999999999999999999", "9223372036854775808", *["9007199254740993.0"] * (kind == "integer")]:
        assert "error" in play(registry, {"name": "post", "arguments": f'{{"id": {digits}}}'}).json


ORDERS = """\
name: s
state:
  customers: {key: id, fields: {id: integer, email: string}, rows: [[7, Ana@example.org]]}
  orders: {key: id, fields: {id: integer, customer: {ref: customers}, qty: integer}, rows: [[501, 7, 2]]}
tools:
  both: {steps: [all: SELECT * FROM orders JOIN customers ON customer = customers.id]}
  amend:
    params: {id: integer, qty: integer}
    steps: [one: SELECT * FROM orders WHERE id = $id, one: UPDATE orders SET qty = $qty WHERE id = $id RETURNING qty]
  double: {params: {qty: integer}, steps: [one: SELECT 2 * $qty AS qty, one: SELECT $qty AS qty]}
  whose:
    params: {email: string}
    steps:
      - one: SELECT email FROM customers WHERE lower(email) = lower($email)
      - one: SELECT id FROM customers WHERE email = $email
  last: {steps: [one: SELECT last_insert_rowid() AS id]}
  add: {steps: [run: "INSERT INTO orders VALUES (600, 7, 1)"]}
tasks: {t: {prompt: Make order 501 nine (9) pieces., solution: [amend: {id: 501, qty: 9}]}}
"""


def test_a_column_never_takes_the_place_of_the_agents_value(declare):
    registry = declare(ORDERS)
    assert [play(registry, call("amend", id=501, qty=qty), "Done.").reward for qty in (555, 9)] == [0, 1]
    assert play(registry, call("double", qty=4)).json == {"qty": 8}
    assert play(registry, call("whose", email="ana@example.org")).json == {"id": 7}


def test_two_columns_of_one_name_are_both_shown_and_clashes_are_warned_of(declare):
    registry = declare(ORDERS)
    [row] = play(registry, call("both")).json
    assert (row["id"], row["customers_id"]) == (501, 7)
    warnings = "\n".join(fault.message for fault in registry.environments["s"].warnings())
    assert "Two columns are called 'id'" in warnings and "column 'qty' has the name of a parameter" in warnings
    assert "column 'id'" not in warnings


def test_the_last_rowid_is_never_another_episodes(declare):
    registry = declare(ORDERS)
    play(registry, call("add"))
    assert play(registry, call("last")).json == {"id": 0}


SEATS = """\
name: s
state:
  people:
    key: id
    fields: {id: {type: integer, generated: true}, seat: {type: string, unique: true, optional: true}}
    rows: [[1, 1A], [2, 2B]]
tools:
  move: {handler: "h:move"}
  seats: {steps: [all: SELECT seat FROM people ORDER BY id]}
tasks: {t: {prompt: Say yes., answer: yes}}
"""


@pytest.mark.parametrize(
    ("code", "seats"),
    [
        ("p[2]['seat'] = None; p.insert({'seat': '2B'})", ["1A", None, "2B"]),
        ("p[1]['seat'], p[2]['seat'] = '2B', '1A'", ["2B", "1A"]),
        ("p[1]['seat'] = '2B'", ["1A", "2B"]),
    ],
)
def test_a_handler_may_free_and_swap_unique_values_but_not_share_one(declare, code, seats):
    registry = declare(SEATS, {"h.py": f"def move(state):\n    p = state['people']; {code}\n"})
    assert [row["seat"] for row in play(registry, call("move"), call("seats")).json] == seats
