"""Arguments from each tool's own schema and from just outside it, played on to the verdict."""

import json
import random
import sqlite3

import pytest

import envsched_gym as eg
from envsched_gym.bundled import ENVIRONMENTS
from tests.helpers import CLOSE, shop

EPISODES = 150
NUMBERS = [
    "0",
    "-1",
    "1e308",
    "1e999",
    "-0.0",
    "0.5",
    "9223372036854775807",
    "9223372036854775808",
    "9" * 20,
    "9" * 400,
]
TEXTS = [
    "",
    " ",
    "\0",
    "%",
    "now",
    "9999-99-99",
    "0000-01-01",
    "é" * 300,
    "[" * 300 + "]" * 300,
    '{"a":' * 300 + "1" + "}" * 300,
]
ODD = ["null", "true", "[]", "{}", "[null]", "[" * 63 + "]" * 63, "[" * 900 + "]" * 900, '"\\ud800"']


def draw(schema, seen, rng):
    """As JSON text, since a model's numbers need not fit any type."""
    kind = schema.get("type")
    if rng.random() < 0.1:
        return rng.choice([*ODD, *NUMBERS, *map(json.dumps, TEXTS + NUMBERS)])
    if "enum" in schema:
        return json.dumps(rng.choice(schema["enum"]))
    if kind == "object":
        properties = schema.get("properties") or {"a": {}}
        return "{" + ",".join(f'"{name}":{draw(inner, seen, rng)}' for name, inner in properties.items()) + "}"
    if kind == "array":
        return "[" + ",".join(draw(schema.get("items", {}), seen, rng) for _ in range(rng.randint(0, 3))) + "]"
    edges = list(map(json.dumps, TEXTS)) if kind == "string" else ["true", "false"] if kind == "boolean" else NUMBERS
    known = [json.dumps(each) for each in seen if isinstance(each, str) == (kind == "string")]
    return rng.choice(known if known and rng.random() < 0.6 else edges)


def play_wildly(environment, rng, episodes):
    tools = [tool["function"] for tool in environment.tools]
    for task in rng.choices(environment.tasks, k=episodes):
        seen = [value for call in task.solution for value in call["arguments"].values()]
        actions = list(task.solution)
        for tool in rng.choices(tools, k=3):
            wild = {"name": tool["name"], "arguments": draw(tool["parameters"], seen, rng)}
            actions.insert(rng.randint(0, len(actions)), wild)
        episode = environment.start(task)
        for action in actions:
            if not episode.done:
                json.loads(episode.step(action).observation)
        assert episode.done or 0 <= episode.finish(task.answer).reward <= 1
        assert json.dumps(episode.transcript.messages)


@pytest.mark.parametrize("name", sorted({path.stem for path in ENVIRONMENTS.glob("*.yaml")} - {"complaints"}))
def test_no_argument_stops_a_bundled_episode(name):
    play_wildly(eg.Registry.load(name).environments[name], random.Random(name), EPISODES)


def test_no_argument_stops_an_episode_with_nested_and_generated_fields(declare):
    tool = "  raw: {params: {text: string}, steps: [one: UPDATE orders SET meta = $text RETURNING *]}\n"
    registry = declare(shop(CLOSE).replace("tools:\n", "tools:\n" + tool))
    play_wildly(registry.environments["shop"], random.Random(0), 10 * EPISODES)


STATEMENTS = {
    "put": "INSERT INTO stock VALUES ($id, $n, 0)",
    "add": "UPDATE stock SET qty = qty + $n WHERE id <= $id",
    "tag": "UPDATE stock SET tag = $n WHERE id = $id",
    "move": "UPDATE stock SET id = $n WHERE id = $id",
    "drop": "DELETE FROM stock WHERE id = $id OR qty = $n",
    "note": "INSERT INTO notes SELECT id, qty FROM stock WHERE id >= $id AND tag < $n",
    "purge": "DELETE FROM notes WHERE id = $id OR qty > $n",
}
VIEW = "SELECT id, tag, stock.qty AS held, notes.qty AS noted FROM stock FULL JOIN notes USING (id) ORDER BY 1, 2, 3, 4"
STORE = {
    "name": "store",
    "max_steps": 100,
    "state": {
        "stock": {
            "key": "id",
            "fields": {"id": "integer", "tag": {"type": "integer", "unique": True}, "qty": "integer"},
            "rows": [[1, 1, 5], [2, 2, 0], [3, 3, 1]],
        },
        "notes": {"fields": {"id": "integer", "qty": "integer"}},
    },
    "tools": {
        name: {"params": {"id": "integer", "n": "integer"}, "steps": [{"run": sql}]} for name, sql in STATEMENTS.items()
    }
    | {"view": {"steps": [{"all": VIEW}]}},
    "tasks": {"t": {"prompt": "Say yes.", "answer": "yes", "setup": "DELETE FROM stock WHERE id = 2"}},
}


def own_database():
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(
        "CREATE TABLE stock (id INTEGER PRIMARY KEY, tag UNIQUE, qty); CREATE TABLE notes (id, qty);"
        "INSERT INTO stock VALUES (1, 1, 5), (3, 3, 1);"
    )
    return database


@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 39), reason="the oracle needs FULL JOIN")
@pytest.mark.parametrize("seed", range(10))
def test_interleaved_episodes_agree_with_a_database_each(declare, seed):
    registry, rng = declare(json.dumps(STORE)), random.Random(seed)
    pairs = [(registry.environments["store"].start(registry.tasks[0]), own_database()) for _ in range(4)]
    for episode, database in rng.sample(pairs * 30, 120):
        name, arguments = rng.choice(list(STATEMENTS)), {"id": rng.randint(1, 6), "n": rng.randint(1, 6)}
        try:
            refused = not database.execute(STATEMENTS[name], arguments)
        except sqlite3.IntegrityError:
            refused = True
        assert episode.step({"name": name, "arguments": arguments}).errors == refused
        rows = json.loads(episode.step({"name": "view"}).observation)
        assert [tuple(row.values()) for row in rows] == database.execute(VIEW).fetchall()
