"""No generated key is used twice in an episode."""

import json
import pickle

import pytest

from tests.helpers import call, score

INN = """
name: inn
max_steps: 200
state:
  bookings:
    key: id
    fields: {id: {type: KIND, generated: true}, guest: string}
    rows: [{guest: ana}, {guest: ben}]
  notes: {fields: {n: integer}}
tools:
  find: {params: {guest: string}, steps: [one: SELECT id FROM bookings WHERE guest = $guest]}
  cancel: {params: {id: KIND}, steps: [run: DELETE FROM bookings WHERE id = $id]}
  book: {steps: [&book {one: INSERT INTO bookings (guest) VALUES ('cy') RETURNING id}]}
  hold: {steps: [*book, run: DELETE FROM bookings WHERE id = $id]}
  refuse: {steps: [*book, check: 1 = 2]}
  claim: {params: {id: KIND}, steps: [one: "INSERT INTO bookings VALUES ($id, 'di') RETURNING id"]}
  churn: {handler: "tools:churn"}
  fill:
    steps: [run: INSERT INTO notes WITH c(x) AS (SELECT 1 UNION SELECT x + 1 FROM c LIMIT 99) SELECT x FROM c]
tasks:
  move:
    prompt: I am ben. Cancel my booking and make another.
    solution: [{find: {guest: ben}, as: b}, cancel: {id: $b.id}, book]
  cleared:
    prompt: Book.
    setup: INSERT INTO bookings (guest) VALUES ('ed'), ('fay'); DELETE FROM bookings WHERE guest <> 'ed'
    solution: [book]
"""
CHURN = """
def churn(state):
    keys = []
    for _ in range(2):
        keys.append(state["bookings"].insert({"guest": "cy"})["id"])
        del state["bookings"][keys[-1]]
    keys.append(state.query("INSERT INTO bookings (guest) VALUES ('cy') RETURNING id")[0]["id"])
    state.query("DELETE FROM bookings WHERE id = $id", id=keys[-1])
    return keys
"""


@pytest.fixture(params=["integer", "string"])
def kind(request):
    return request.param


@pytest.fixture
def key(kind):
    return lambda number: number if kind == "integer" else f"bookings-{number}"


@pytest.fixture
def inn(declare, kind):
    return declare(INN.replace("KIND", kind), {"tools.py": CHURN})


@pytest.fixture(params=[[], [call("fill")]], ids=["few rows", "many rows"])
def start(request, inn):
    def start(task="move", registry=inn):
        episode = registry.environments["inn"].start(registry.task(f"inn/{task}"))
        for action in request.param:
            episode.step(action)
        return episode

    return start


def do(episode, name, **arguments):
    return json.loads(episode.step(call(name, **arguments)).observation)


def test_both_orders_of_cancelling_and_booking_pass(inn):
    find, cancel, book = inn.task("inn/move").solution
    assert score(inn, find, cancel, book) == score(inn, find, book, cancel) == 1


def test_a_deleted_rows_key_is_not_used_again(start, key):
    episode = start()
    do(episode, "cancel", id=key(2))
    assert do(episode, "book") == {"id": key(3)}
    do(episode, "cancel", id=key(3))
    assert [do(episode, "hold"), do(episode, "hold")] == [{"id": key(4)}, {"id": key(5)}]
    assert do(episode, "churn") == [key(6), key(7), key(8)]
    assert do(episode, "book") == {"id": key(9)}


def test_a_key_that_the_agent_chose_is_not_used_again(start, key):
    episode = start()
    do(episode, "claim", id=key(4))
    do(episode, "cancel", id=key(4))
    assert do(episode, "book") == {"id": key(5)}


def test_a_key_that_the_setup_removed_is_not_used_again(start, key):
    assert do(start("cleared"), "book") == {"id": key(5)}


def test_a_failed_call_and_another_episode_use_up_no_key(start, key):
    episode, other = start(), start()
    do(other, "churn")
    assert "error" in do(episode, "refuse")
    assert do(episode, "book") == {"id": key(3)}


def test_a_copy_and_a_snapshot_know_the_used_keys(inn, start, key):
    episode, restored = start(), start(registry=pickle.loads(pickle.dumps(inn)))
    assert do(restored, "hold") == do(episode, "hold") == {"id": key(3)}
    do(episode, "hold")
    restored.restore(pickle.loads(pickle.dumps(episode.snapshot())))
    twins = [episode, episode.copy(), restored, pickle.loads(pickle.dumps(episode))]
    assert [do(each, "book") for each in twins] == [{"id": key(5)}] * 4
