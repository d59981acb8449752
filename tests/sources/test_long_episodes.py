"""Work and memory follow what a step does, and not what came before it."""

import tracemalloc

import apsw
import pytest

import envsched_gym as eg
from envsched_gym.sources.sql.database.pages import PageFile
from tests.helpers import call

ENV = """
name: s
max_steps: 999
state:
  items:
    key: id
    fields: {id: integer, qty: integer, note: string}
    rows:
      query: >-
        WITH c(x) AS (SELECT 0 UNION SELECT x + 1 FROM c LIMIT 20000) SELECT x id, 5 qty, hex(zeroblob(50)) note FROM c
  files: {fields: {text: string}}
  notes: {fields: {item: integer}}
tools:
  add: {params: {id: integer}, steps: [run: UPDATE items SET qty = qty + 1 WHERE id BETWEEN $id * 5 AND $id * 5 + 4]}
  file: {steps: [run: INSERT INTO files SELECT hex(zeroblob(500000)) FROM items LIMIT 25]}
  count: {steps: [one: SELECT count(*) AS n FROM files]}
  note:
    params: {id: integer}
    steps: [run: INSERT INTO notes VALUES ($id), one: SELECT count(*) FROM notes WHERE item = $id]
  total: {steps: [one: SELECT sum(qty) AS n FROM items]}
  today: {params: {day: string}, steps: [one: SELECT date($day)]}
  sort: {steps: [one: SELECT count(*) AS n FROM (SELECT DISTINCT hex(zeroblob(500)) || id FROM items ORDER BY 1)]}
never: [SELECT 1 FROM items WHERE id = 0 AND qty < 0]
tasks:
  plain: {prompt: Add., solution: [add: {id: 1}]}
  prepared: {prompt: Add., setup: UPDATE items SET qty = 6 WHERE id % 4 = 0, solution: [add: {id: 1}]}
"""


@pytest.fixture
def statements(monkeypatch):
    """Gains an item for each statement that any new connection runs."""
    run = []
    monkeypatch.setattr(apsw, "connection_hooks", [lambda each: each.trace_v2(apsw.SQLITE_TRACE_STMT, run.append)])
    return run


@pytest.mark.parametrize("task", ["s/plain", "s/prepared"])
def test_a_late_step_runs_as_few_statements_as_an_early_one(statements, declare, task):
    envs, counts = eg.make_vec(declare(ENV), 4), []
    envs.reset(options={"task": task})
    for step in range(100):
        statements.clear()
        assert set(envs.step([call("add", id=step * 4 + slot) for slot in range(4)])[0]) == {'{"ok":true}'}
        counts.append(len(statements))
    assert 0 < counts[99] <= counts[20] < 4 * 20


def test_a_table_that_starts_empty_is_not_scanned_as_it_grows(monkeypatch, declare):
    connections = []
    monkeypatch.setattr(apsw, "connection_hooks", [connections.append])
    declare(ENV)
    [plan] = connections[0].execute("SELECT count(*) FROM notes WHERE item = 1", explain=2)
    assert plan[-1].startswith("SEARCH")


def test_long_episodes_that_take_turns_to_scan_a_large_table_see_their_own_rows(declare):
    envs = eg.make_vec(declare(ENV), 2)
    envs.reset(options={"task": "s/plain"})
    for step in range(1, 20):
        envs.step([call("add", id=step), call("add", id=step) if step > 9 else None])
        totals = [100_000 + 5 * step, 100_000 + 5 * max(step - 9, 0)]
        assert list(envs.step([call("total")] * 2)[0]) == [f'{{"n":{total}}}' for total in totals]


def test_episodes_share_the_rows_of_a_large_table_and_of_a_large_setup(declare):
    envs, before = eg.make_vec(declare(ENV), 64), apsw.memory_used()
    tracemalloc.start()
    envs.reset(options={"task": "s/prepared"})
    for step in range(10):
        envs.step([call("add", id=step * 64 + slot) for slot in range(64)])
    held = tracemalloc.get_traced_memory()[0] + apsw.memory_used() - before
    tracemalloc.stop()
    assert held < 10e6  # a copy of the table for each would take 150 MB


def test_a_long_episode_has_room_to_sort_and_no_clock(declare):
    env = declare(ENV).make()
    env.reset(options={"task": "s/prepared"})
    assert env.step(call("sort"))[0] == '{"n":20000}'
    assert "The clock is not available" in env.step(call("today", day="now"))[0]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("method", ["xRead", "xWrite"])
def test_an_interrupted_call_changes_nothing_in_any_episode(declare, monkeypatch, method):
    registry = declare(ENV)
    first, second = (registry.environments["s"].start(registry.task("s/prepared")) for _ in range(2))
    first.step(call("add", id=1))
    usual, interrupts = getattr(PageFile, method), [KeyboardInterrupt()]

    def interrupted(*arguments):
        if interrupts:
            raise interrupts.pop()
        return usual(*arguments)

    monkeypatch.setattr(PageFile, method, interrupted)
    with pytest.raises(KeyboardInterrupt):
        first.step([call("add", id=1 if method == "xWrite" else 3000)])
    second.step(call("add", id=2000))
    assert [each.step(call("total")).observation for each in (first, second)] == ['{"n":105005}'] * 2


def test_a_call_that_takes_the_state_past_its_size_fails_alone(declare):
    env = declare(ENV).make()
    env.reset()
    results = [env.step(call(name))[0] for name in ("file", "file", "file", "count", "file", "count")]
    assert "limit on size" in results[2] and results[3] == results[5] == '{"n":50}'
