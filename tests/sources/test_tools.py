import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

import envsched_gym as eg
from tests.helpers import CLOSE, SHOP, call, line_of, play, score, shop

GET = call("get", order_id="W-101")


def with_tool(*lines):
    """The shop with one more tool, `extra`."""
    return shop(CLOSE).replace(SHOP, SHOP + "  extra:\n" + "".join(f"    {line}\n" for line in lines))


def test_results_restore_nested_values_and_defaults(declare):
    row = play(declare(shop(CLOSE)), call("set", order_id="W-101", tags=["a"]), GET).json
    assert (row["tags"], row["meta"], row["status"], row["zip"], row["note"]) == (
        ["a"],
        {},
        "open",
        "02134",
        None,
    )


def test_a_failed_call_changes_nothing(declare):
    registry = declare(with_tool("steps: [{run: UPDATE orders SET total = 0}, {check: 1 = 2, else: No.}]"))
    assert play(registry, call("extra")).json == {"error": "No."}
    assert play(registry, call("extra"), GET).json["total"] == 33


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ([call("pack", order_id="W-9")], "there is no 'W-9' in orders"),
        ([call("pack", order_id="W-101"), call("drop", order_id="W-101")], "parcels still refers to it"),
        ([call("set", order_id="W-101", status="lost")], '"lost" is not one of'),
        ([call("set", order_id="W-101", tags=[1])], "tags.0"),
        ([call("plus_week", day="now")], "The clock is not available"),
    ],
)
def test_writes_that_break_the_schema_are_the_agents_mistake(declare, calls, words):
    assert words in play(declare(shop(CLOSE)), *calls).json["error"]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("one: SELECT totl FROM orders", "Did you mean 'total'?"),
        ('one: SELECT "totl" FROM orders', "no such column"),
        ("one: SELECT * FROM ordres", "Did you mean 'orders'?"),
        ("one: SELECT $todya", "Did you mean '$today'?"),
        ("one: SELECT '$today'", "Nothing is bound inside quotes"),
        ("one: SELECT random()", "must repeat exactly"),
        ("one: SELECT current_date", "must repeat exactly"),
        ("one: SELECT date('now')", "reads the clock"),
        ("one: SELECT 1; DELETE FROM orders", "Expected one SQL statement"),
        ("one: SELECT load_extension('x')", "not authorized"),
        ("all: SELECT * FROM sqlite_master", "prohibited"),
        ("all: SELECT * FROM pragma_database_list", "Bad SQL"),
        ("run: SELECT 1", "`run` is for INSERT"),
        ("check: DELETE FROM orders", "only a query may stand here"),
        *[(f"run: {sql}", "must start with SELECT") for sql in ("COMMIT", "DROP TABLE orders", "PRAGMA x = 1")],
    ],
)
def test_bad_sql_is_refused_at_its_line(refusal, sql, words):
    text = with_tool("steps:", f"  - {sql}")
    message = refusal(text)
    assert f"env.yaml:{line_of(text, sql)}:" in message
    assert words in message


@pytest.mark.parametrize("sql", ["VACUUM INTO '{}'", "ATTACH '{}' AS other", "/* SELECT */ VACUUM INTO '{}'"])
def test_sql_reaches_no_file(refusal, tmp_path, sql):
    target = tmp_path / "leak.db"
    assert "must start with SELECT" in refusal(with_tool("steps:", f"  - run: {sql.format(target)}"))
    assert not target.exists()


def test_a_schema_reaches_no_file(refusal, tmp_path):
    (tmp_path / "other.json").write_text('{"type": "string"}')
    tool = with_tool(f"params: {{a: {{$ref: '{(tmp_path / 'other.json').as_uri()}'}}}}", "steps: [{one: SELECT 1}]")
    assert "only to its own $defs" in refusal(tool)


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        (f"one: {ENDLESS} SELECT max(i) FROM n", "limit on work"),
        (f"all: {ENDLESS} SELECT i, hex(zeroblob(500)) FROM n", "limit on size"),
        (f"run: {ENDLESS} INSERT INTO parcels (order_id) SELECT 'W-101' FROM n", "limit on work"),
        ("one: SELECT hex(zeroblob(1000000))", "limit on size"),
        ("one: SELECT zeroblob(900000000)", "too big"),
    ],
)
def test_runaway_sql_is_an_error_observation(declare, sql, words):
    registry = declare(with_tool("steps:", f"  - {sql}"))
    assert words in play(registry, call("extra")).json["error"]
    assert score(registry, *registry.tasks[0].solution) == 1


def test_any_json_schema_describes_a_parameter(declare):
    schema = "{type: array, minItems: 1, items: {$ref: '#/$defs/code'}, $defs: {code: {type: string, pattern: '^N'}}}"
    registry = declare(with_tool(f"params: {{codes: {schema}}}", "steps: [{all: SELECT value FROM json_each($codes)}]"))
    assert play(registry, call("extra", codes=["NO"])).json == [{"value": "NO"}]
    assert "codes.0" in play(registry, call("extra", codes=["SE"])).json["error"]


HANDLERS = """
import envsched_gym as eg

def extra(state, mode):
    order = state["orders"]["W-101"]
    tags = order["tags"]
    order["total"] = 1
    state.query("UPDATE orders SET total = total + $more", more=1)
    tags.append(state.constants["today"])
    parcel = state["parcels"].insert({"order_id": "W-101"})
    state["orders"]["W-303"] = {"total": 3, "zip": "1"}
    del state["orders"]["W-202"]
    if mode == "refuse":
        raise eg.ToolError("Refused.")
    if mode == "crash":
        order["missing"]
    return {"parcel": parcel, "total": order["total"], "orders": list(state["orders"])}
"""


@pytest.fixture
def handled(declare):
    return declare(with_tool("params: {mode: string}", "handler: tools:extra"), {"tools.py": HANDLERS})


def test_a_handler_works_on_plain_rows_and_queries(handled):
    reply = {"parcel": {"order_id": "W-101", "parcel_id": 1}, "total": 2, "orders": ["W-101", "W-303"]}
    assert play(handled, call("extra", mode="")).json == reply
    assert play(handled, call("extra", mode=""), GET).json["tags"] == ["2025-03-03"]


def test_a_handler_with_other_parameters_is_refused(refusal):
    tool = with_tool("params: {mood: string}", "handler: tools:extra")
    assert "tools:extra must take (state, mood)" in refusal(tool, {"tools.py": HANDLERS})


def test_a_refusing_handler_is_rolled_back(handled):
    assert play(handled, call("extra", mode="refuse")).json == {"error": "Refused."}
    assert play(handled, call("extra", mode="refuse"), GET).json["total"] == 33


def test_a_crashing_handler_is_the_authors_mistake(handled):
    with pytest.raises(eg.SpecError, match=rf"tools.py:{line_of(HANDLERS, 'missing')}: .*KeyError"):
        play(handled, call("extra", mode="crash"))
    assert play(handled, GET).json["total"] == 33


def test_a_registry_with_handlers_survives_pickling(handled):
    assert play(pickle.loads(pickle.dumps(handled)), call("extra", mode=""), GET).json["total"] == 2


def test_a_snapshot_resumes_an_episode(declare):
    registry = declare(shop(CLOSE))
    environment, task = registry.environments["shop"], registry.tasks[0]
    first, second = environment.start(task), environment.start(task)
    first.step(task.solution)
    second.restore(pickle.loads(pickle.dumps(first.snapshot())))
    assert second.finish("Done.").reward == 1


def test_a_large_setup_is_seen_by_its_own_task_alone(declare):
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)"
    setup = f"setup: {many} INSERT INTO orders (order_id, total, zip) SELECT i, i, 'z' FROM n"
    registry = declare(shop(setup, CLOSE) + f"  plain: {{prompt: Close W-101., {CLOSE}}}\n")
    assert [len(play(registry, call("by_zip", zip="z"), task=task).json) for task in registry.tasks] == [
        200,
        0,
    ]
    assert score(registry, *registry.tasks[0].solution) == 1


def test_episodes_on_many_threads_see_only_their_own_changes(declare):
    registry = declare("max_steps: 999\n" + shop(CLOSE))

    def run(seed):
        rng, env, totals = random.Random(seed), registry.make(), {"W-101": 33, "W-202": 1000}
        env.reset()
        for _ in range(100):
            order, total = rng.choice(["W-101", "W-202"]), rng.randrange(3)
            if rng.random() < 0.03:
                env.step(call("drop", order_id=order))
                totals.pop(order, None)
            elif rng.random() < 0.5 and order in totals:
                env.step(call("set", order_id=order, total=total))
                totals[order] = total
            seen = env.step(call("get", order_id=order))[0]
            assert (f'"total":{totals[order]}.0' if order in totals else "error") in seen

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(16)))


def test_a_table_that_is_only_joined_by_using_shows_the_episodes_rows(declare):
    tool = "  packed:\n    steps: [{all: SELECT total FROM orders JOIN parcels USING (order_id)}]\n"
    registry = declare(shop(CLOSE).replace("tools:\n", "tools:\n" + tool))
    assert play(registry, call("pack", order_id="W-101"), call("packed")).json == [{"total": 33}]


@pytest.mark.parametrize("name", ["größe", "x" * 65])
def test_a_tool_name_that_servers_refuse_is_warned_of(declare, name):
    [environment] = declare(shop(CLOSE).replace("plus_week", name)).environments.values()
    assert any("at most 64 ASCII" in fault.message and name in fault.message for fault in environment.warnings())


def test_a_setup_of_many_rows_does_not_copy_a_large_table(declare):
    rows = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT 20000) SELECT x id, 5 qty FROM c"
    before = apsw.memory_used()
    registry = declare(f"""
name: s
state: {{items: {{key: id, fields: {{id: integer, qty: integer}}, rows: {{query: "{rows}"}}}}}}
tools: {{total: {{steps: [one: SELECT sum(qty) AS n FROM items]}}}}
tasks:
  t:
    for_each: SELECT id FROM items LIMIT 40
    setup: UPDATE items SET qty = 6 WHERE id <= 65 + $id
    prompt: What is the total for $id?
    solution: [{{total: {{}}, as: r}}]
    answer: $r.n
""")
    assert registry.tasks[0].answer == "100066" and apsw.memory_used() - before < 3_000_000
