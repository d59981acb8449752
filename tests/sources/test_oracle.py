"""Episodes that share a database, against a naive oracle with a database for each."""

import json
import pickle
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import call

pytestmark = pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 39), reason="the oracle needs FULL JOIN")

COUNT = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT {})"
STATEMENTS = {
    "put": "INSERT INTO stock VALUES ($id, $n, 0)",
    "force": "REPLACE INTO stock VALUES ($id, $n, 1)",
    "insist": "INSERT OR ROLLBACK INTO stock VALUES ($id, $n, 2)",
    "add": "UPDATE stock SET qty = qty + $n WHERE id <= $id",
    "tag": "UPDATE stock SET tag = $n WHERE id = $id",
    "flip": "UPDATE stock SET tag = $n - tag WHERE id >= $id",
    "move": "UPDATE stock SET id = $n WHERE id = $id",
    "drop": "DELETE FROM stock WHERE id = $id OR qty = $n",
    "note": "INSERT INTO notes SELECT id, qty FROM stock WHERE id >= $id AND tag < $n LIMIT 5",
    "purge": "DELETE FROM notes WHERE id = $id OR qty > $n",
    "file": f"INSERT INTO files (text) {COUNT.format('$id')} SELECT hex(zeroblob($n * x * 20)) FROM c",
    "shred": "DELETE FROM files WHERE id % $n = $id % $n",
}
VIEWS = {
    "view": "SELECT id, tag, stock.qty AS held, notes.qty FROM stock FULL JOIN notes USING (id) ORDER BY 1, 2, 3, 4",
    "files": "SELECT id, length(text) FROM files ORDER BY id",
}
SETUPS = {
    "small": "DELETE FROM stock WHERE id = 2",
    "large": f"INSERT INTO stock {COUNT.format(150)} SELECT x + 4, x + 4, x FROM c",
    "other": f"INSERT INTO notes {COUNT.format(150)} SELECT x, x % 3 FROM c",
}
NEVER = "SELECT 1 FROM stock WHERE id = 1 AND qty > 15"
PARAMS = {"id": "integer", "n": "integer"}
STORE = {
    "name": "store",
    "max_steps": 1000,
    "state": {
        "stock": {
            "key": "id",
            "fields": {"id": "integer", "tag": {"type": "integer", "unique": True}, "qty": "integer"},
            "rows": [[1, 1, 5], [2, 2, 0], [3, 3, 1]],
        },
        "notes": {"fields": {"id": "integer", "qty": "integer"}},
        "files": {"key": "id", "fields": {"id": {"type": "integer", "generated": True}, "text": "string"}},
    },
    "tools": {name: {"params": PARAMS, "steps": [{"run": sql}]} for name, sql in STATEMENTS.items()}
    | {f"not_{name}": {"params": PARAMS, "steps": [{"run": sql}, {"check": "0"}]} for name, sql in STATEMENTS.items()}
    | {"handle": {"params": PARAMS | {"name": "string"}, "handler": "tools:handle"}}
    | {name: {"steps": [{"all": sql}]} for name, sql in VIEWS.items()},
    "never": [NEVER],
    "tasks": {name: {"prompt": "Say yes.", "answer": "yes", "setup": sql} for name, sql in SETUPS.items()},
}
HANDLER = f"""
def handle(state, name, id, n):
    rows = list(state["stock"].values())
    state.query({STATEMENTS!r}[name], id=id, n=n)
"""
SCHEMA = """
CREATE TABLE stock (id INTEGER PRIMARY KEY, tag UNIQUE, qty); CREATE TABLE notes (id, qty);
CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, text);
INSERT INTO stock VALUES (1, 1, 5), (2, 2, 0), (3, 3, 1);
"""


class Pair:
    """An episode and its oracle."""

    def __init__(self, environment, task):
        self.environment, self.episode, self.breached = environment, environment.start(task), False
        self.database = sqlite3.connect(":memory:", isolation_level=None)
        self.database.executescript(SCHEMA + SETUPS[task.id.removeprefix("store/")])
        self.first = self.rows()

    def rows(self):
        return [self.database.execute(sql).fetchall() for sql in VIEWS.values()]

    def branch(self, rng):
        twin = Pair(self.environment, self.episode.task)
        self.database.backup(twin.database)
        twin.breached = self.breached
        if rng.random() < 0.5:
            twin.episode = self.episode.copy()
        else:
            twin.episode.restore(pickle.loads(pickle.dumps(self.episode.snapshot())))
        return twin

    def step(self, rng):
        name, arguments = rng.choice(list(STATEMENTS)), {"id": rng.randint(1, 6), "n": rng.randint(1, 6)}
        if rng.random() < 0.2:
            action, refused = call(f"not_{name}", **arguments), True
        else:
            action = call(name, **arguments) if rng.random() < 0.7 else call("handle", name=name, **arguments)
            try:
                refused = not self.database.execute(STATEMENTS[name], arguments)
            except sqlite3.IntegrityError:
                refused = True
        self.breached |= bool(self.database.execute(NEVER).fetchall())
        assert self.episode.step(action).errors == refused

    def compare(self):
        seen = [json.loads(self.episode.step(call(name)).observation) for name in VIEWS]
        assert [[tuple(row.values()) for row in rows] for rows in seen] == self.rows()
        verdict = self.episode.copy().finish("yes")
        assert verdict.explanation.startswith("never") == self.breached
        assert (verdict.reward or verdict.explanation.startswith("undone")) == (
            self.rows() == self.first and not self.breached
        )


def play_interleaved(environment, seed):
    rng = random.Random(seed)
    pairs = [Pair(environment, task) for task in environment.tasks * 2]
    for _ in range(200):
        pair = rng.choice(pairs)
        if rng.random() < 0.1:
            pairs[rng.randrange(len(pairs))] = pair.branch(rng)
        pair.step(rng)
        rng.choice([pair, *pairs[:2]]).compare()


@pytest.fixture
def store(declare):
    return declare(json.dumps(STORE), {"tools.py": HANDLER}).environments["store"]


@pytest.mark.parametrize("seed", range(10))
def test_interleaved_episodes_agree_with_a_database_each(store, seed):
    play_interleaved(store, seed)


def test_they_agree_on_many_threads_and_after_pickling(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(play_interleaved, [pickle.loads(pickle.dumps(store))] * 4, range(10, 14)))
