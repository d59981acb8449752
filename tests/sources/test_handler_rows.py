"""A handler's rows behave alike whether it holds a few or many."""

import json

import pytest

from envsched_gym.spec.tables import Table
from tests.helpers import call, play

ENV = """
name: s
state:
  t:
    key: id
    fields:
      id: {type: integer, generated: true}
      seat: {type: integer, unique: true}
      q: {type: integer, default: 1}
      meta: {type: object, default: {tags: [2, 1]}}
    rows: {query: "WITH c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT ROWS) SELECT x id, x seat FROM c"}
tools:
  run: {handler: "tools:run"}
  last: {steps: [one: SELECT * FROM t ORDER BY id DESC]}
tasks: {t: {prompt: x, answer: y}}
"""
PRELUDE = """
import copy, heapq, json
import envsched_gym as eg

def run(state):
    table = state["t"]
    rows = list(table.values())
    row = rows[-1]
    stored = lambda: state.query("SELECT * FROM t WHERE id = $id", id=row["id"])[0]
"""


@pytest.fixture
def handling(declare):
    def handling(rows, *lines):
        body = "".join(f"    {line}\n" for line in lines)
        return declare(ENV.replace("ROWS", str(rows)), {"tools.py": PRELUDE + body})

    return handling


@pytest.mark.parametrize("rows", [2, 50])
def test_every_edit_is_saved_before_the_next_query(handling, rows):
    edits = [
        "row['q'] += 1",
        "row.update(q=7)",
        "row |= {'q': 8}",
        "tags = row['meta']['tags']; tags.sort()",
        "tags += [5]",
        "tags[0] = {'a': []}",
        "tags[0]['a'].append(1)",
        "del tags[1]",
        "own = []; row['meta']['own'] = own",
        "own.append(1)",
        "row['meta'].setdefault('more', []).append(1)",
        "row['meta']['more'].clear()",
        "row['meta'].pop('own')",
        "row['meta'] = rows[-2]['meta']",
        "rows[-2]['meta']['tags'].reverse()",
        "row = {**row, 'q': 9}; table[row['id']] = row",
        "row['q'] = 10",
        "row = {'seat': 0}; table.insert(row)",
        "row['meta']['tags'].pop()",
        "row['id'] = 1000",
        "row['q'] = 11",
        "state.query('UPDATE t SET q = q + 1'); assert (row['q'], rows[0]['q']) == (12, 2)",
    ]
    busy = "[each.update(each) for each in rows]; stored()"
    checked = [line for edit in edits for line in (edit, "assert stored() == row", busy)]
    result = play(handling(rows, *checked, "return row"), call("run")).json
    assert result == {"id": 1000, "seat": 0, "q": 12, "meta": {"tags": [2]}}


def test_one_of_many_rows_serialises_and_copies_as_a_dict(handling):
    lines = "twin = copy.deepcopy(row)", "twin['q'] = 5", "return [row, json.dumps(row), type(twin) is dict, stored()]"
    row, text, plain, stored = play(handling(50, *lines), call("run")).json
    assert row == json.loads(text) == stored and row["q"] == 1 and plain


def test_an_edit_that_bypasses_a_lists_methods_is_saved_at_the_end(handling):
    registry = handling(50, "heapq.heapify(row['meta']['tags'])")
    assert play(registry, call("run"), call("last")).json["meta"] == {"tags": [1, 2]}


def test_a_refused_query_that_the_handler_gets_past_changes_nothing(handling):
    lines = "try: state.query('UPDATE t SET seat = iif(id = 1, 9, 3) WHERE id < 3')", "except eg.ToolError: pass"
    registry = handling(3, "found = state.query('SELECT seat FROM t ORDER BY id')", *lines, "return found")
    assert play(registry, call("run"), call("run")).json == [{"seat": 1}, {"seat": 2}, {"seat": 3}]


@pytest.mark.parametrize(
    "work",
    [
        "each['meta']['tags'][0]",
        "each['meta']['tags'].append(3)",
        "each['meta'] = {'tags': []}",
        "state.query('UPDATE t SET q = 2 WHERE id = $id', id=each['id'])",
        "table.insert({'seat': -each['id']})",
    ],
)
def test_a_query_for_each_row_reads_each_row_a_few_times(handling, monkeypatch, work):
    registry, encoded, encode = handling(1000, f"for each in rows: {work}; stored()"), [], Table.encode
    monkeypatch.setattr(Table, "encode", lambda *arguments: encoded.append(1) or encode(*arguments))
    assert play(registry, call("run")).json == {"ok": True}
    assert len(encoded) < 40 * 1000
