"""A value is read as it was meant, or refused with the cause."""

import json

import pytest

import envsched_gym as eg
from tests.helpers import call, play

ENV = "name: s\nstate: {m: {key: id, fields: %s, rows: {file: %s}}}\ntools: {rows: {steps: [all: SELECT * FROM m]}}\n"
TASK = "tasks: {t: {prompt: Say yes., answer: yes}}"
GENERATED = "{id: {type: integer, generated: true}, v: string}"


@pytest.mark.parametrize(
    ("fields", "file", "text", "rows"),
    [
        ("{id: integer, v: string}", "m.json", '[{"id": 1, "v": 89014103211118510720}]', [(1, "89014103211118510720")]),
        ("{id: integer, v: string}", "m.csv", "id;v\n1;2.000\n", [(1, "2.000")]),
        ("{id: integer, v: number}", "m.csv", "id;v\n1;2.000\n2;1.5\n", [(1, 2), (2, 1.5)]),
        ("{id: integer, v: number}", "m.csv", "id,v\n1,2.125\n", [(1, 2.125)]),
        (GENERATED, "m.json", '{"17": {"v": "a"}, "42": {"ID": 5, "v": "b"}}', [(5, "b"), (17, "a")]),
        (GENERATED, "m.json", '{"first": {"v": "a"}}', [(1, "a")]),
        (GENERATED, "m.csv", "v,city\nana,Rome\n", [(1, "ana")]),
        (
            "{id: integer, phone: {type: string, optional: true}}",
            "m.csv",
            "id,phone,phone2\n1,,6\n2,5,7\n",
            [(1, None), (2, "5")],
        ),
        ("{id: integer, v: string}", "m.csv", ",id,v\n0,1,a\n", [(1, "a")]),
    ],
)
def test_rows_load_as_meant(declare, fields, file, text, rows):
    registry = declare(ENV % (fields, file) + TASK, {file: text})
    assert [tuple(row.values()) for row in play(registry, call("rows")).json] == rows


@pytest.mark.parametrize(
    ("fields", "text", "words"),
    [
        ("{id: integer, v: integer}", "id;v\n1;2.000\n", "may be 2000"),
        ("{id: integer, v: number}", "id;v\n1;12.500\n", "may be 12500"),
        (GENERATED, "member_no,v\n9,a\n", "no row fills 'id'"),
    ],
)
def test_what_could_mean_two_things_is_refused(refusal, fields, text, words):
    assert words in refusal(ENV % (fields, "m.csv") + TASK, {"m.csv": text})


def test_a_version_keeps_its_spelling_and_a_price_its_value(declare):
    registry = declare("""
name: s
constants: {oldest: 2.10}
state: {app: {key: id, fields: {id: integer, version: string, price: number}, rows: [[1, 1.10, 1]]}}
tools:
  deploy:
    params: {version: string, price: number}
    steps: [run: "UPDATE app SET version = $version, price = $price + $oldest"]
tasks:
  t:
    for_each: [{v: 3.1}, {v: 3.10}]
    prompt: Deploy $v over $oldest
    solution: [deploy: {version: $v, price: $v}]
    expect: $v > 3 AND $v < 4 AND (SELECT price FROM app) > 5
""")
    assert [task.prompt for task in registry.tasks] == ["Deploy 3.1 over 2.10", "Deploy 3.10 over 2.10"]
    assert registry.tasks[1].solution[0]["arguments"] == {"version": "3.10", "price": 3.1}


def test_a_table_keeps_a_chat_and_honours_verls_split(tmp_path):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Count the pallets."}]
    rows = [{"env": "a", "task": split, "prompt": chat, "extra_info": {"split": split}} for split in ("train", "val")]
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    tasks = eg.Registry.load(tmp_path).tasks
    assert [(task.prompt, task.messages, task.split) for task in tasks] == [
        ("Count the pallets.", chat, split) for split in ("train", "test")
    ]


def test_a_subquery_for_each_of_many_rows_stays_within_the_limit_on_work(declare):
    count = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c LIMIT 20000) SELECT x id, x / 2 v FROM c"
    registry = declare(f"""
name: s
state: {{m: {{key: id, fields: {{id: integer, v: integer}}, rows: {{query: "{count}"}}}}}}
tasks:
  t:
    for_each: SELECT id, (SELECT count(*) FROM m AS other WHERE other.v = m.id) AS n FROM m
    sample: 3
    prompt: How many has $id?
    answer: $n
""")
    assert len(registry.tasks) == 3
