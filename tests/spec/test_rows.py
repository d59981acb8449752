import pytest

from tests.helpers import call, play, score

ENV = """\
name: club
state:
  members:
    key: [zip, name]
    fields:
      zip: string
      name: string
      joined_on: date
      fee: number
      active: {type: boolean, default: true}
      home: {fields: {city: string, floor: {type: integer, optional: true}}, optional: true}
    rows: {file: FILE}
tools:
  members: {steps: [{all: SELECT * FROM members}]}
  leave:
    params: {name: string}
    steps: [{run: DELETE FROM members WHERE name = $name}]
tasks:
  t: {prompt: Remove Bo., solution: [{leave: {name: Bo}}]}
"""
CSV = """\
zip,name,joined_on,fee,active,home
02134,"Zoë, Jr",2025-03-17,1.5,,"{""city"": ""Ys""}"
02134,Bo,2024-12-31,2,no,
"""
ROWS = [
    {
        "zip": "02134",
        "name": "Zoë, Jr",
        "joined_on": "2025-03-17",
        "fee": 1.5,
        "active": True,
        "home": {"city": "Ys"},
    },
    {"zip": "02134", "name": "Bo", "joined_on": "2024-12-31", "fee": 2, "active": False, "home": None},
]
FIRST = '{"zip": "02134", "name": "Zoë, Jr", "joined_on": "2025-03-17", "fee": 1.5, "home": {"city": "Ys"}}'
SECOND = '{"zip": "02134", "name": "Bo", "joined_on": "2024-12-31", "fee": 2, "active": false}'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.csv", CSV),
        ("m.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("m.csv", CSV.replace(",", ";").replace("Zoë;", "Zoë,")),
        ("m.tsv", CSV.replace(",", "\t").replace("Zoë\t", "Zoë,")),
        ("m.csv", "Members by name\n\n" + CSV.replace("\n", "\n,,,,,\n")),
        ("m.csv", CSV.replace("zip,name,joined_on", "ZIP, Name, Joined On")),
        (
            "m.csv",
            CSV.replace("2025-03-17", "17 Mar 2025").replace("2024-12-31", "12/31/2024").replace("no", "FALSE"),
        ),
        ("m.csv", CSV.replace("zip,", "Remarks,zip,").replace("02134", "checked,02134")),
        ("m.jsonl", f"{FIRST}\n\n{SECOND}"),
        ("m.json", f"[{FIRST},\n{SECOND}]"),
        ("m.json", f'{{"a": {FIRST}, "b": {SECOND}}}'),
    ],
)
def test_files_as_people_save_them_give_the_same_rows(declare, name, content):
    registry = declare(ENV.replace("FILE", name), {name: content})
    assert play(registry, call("members")).json == ROWS
    assert score(registry, call("leave", name="Bo")) == 1


@pytest.mark.parametrize(
    ("name", "content", "line", "words"),
    [
        ("m.csv", CSV.replace("2024-12-31", "01/02/2024"), 3, "YYYY-MM-DD"),
        ("m.csv", CSV.replace("1.5", '"1,5"'), 2, "decimal point"),
        ("m.csv", CSV.replace("fee", "fees"), 2, "Did you mean 'fee'"),
        ("m.csv", CSV.replace("Bo,", "Bo,Jr,a,"), 3, "under no column"),
        ("m.csv", CSV + "02134,Bo,2024-12-31,2\n", 4, "already exists"),
        ("m.csv", CSV + '02134,"Al,2024-12-31,2\n', 4, "unmatched quotation mark"),
        ("m.csv", CSV.encode("cp1252"), 2, "Save it as UTF-8"),
        ("m.csv", CSV.replace("active", "enabled"), 3, "no row fills 'active'"),
        ("m.csv", "1,2\n", 1, "Found no header"),
        ("m.jsonl", f"{FIRST}\n{SECOND[:-1]}", 2, "Not valid JSON"),
        ("m.json", f"[\n{FIRST},\n{SECOND.replace('false', '[]')}]", 3, "active"),
        ("m.xlsx", "", 1, "Save it as one of"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(refusal, name, content, line, words):
    message = refusal(ENV.replace("FILE", name), {name: content})
    assert f"{name}:{line}:" in message
    assert words in message


def test_rows_come_from_the_environments_own_folder_only(refusal, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "m.csv"
    outside.write_text(CSV)
    (tmp_path / "link.csv").symlink_to(outside)
    for name in (outside, f"../{outside.parent.name}/m.csv", "link.csv"):
        assert "outside the environment's folder" in refusal(ENV.replace("FILE", str(name)))


def test_a_file_without_handlers_runs_no_code_beside_it(declare):
    files = {"m.csv": CSV, "__init__.py": "raise SystemExit", "tools.py": "raise SystemExit"}
    assert declare(ENV.replace("FILE", "m.csv"), files).tasks


def test_an_endless_query_is_refused(refusal):
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS zip FROM n"
    assert "past the limit" in refusal(ENV.replace("{file: FILE}", f"{{query: '{query}'}}"))


def test_a_generated_string_key_may_be_left_out(declare):
    registry = declare(
        """\
name: a
state: {notes: {key: id, fields: {id: {type: string, generated: true}, text: string}}}
tools: {add: {params: {text: string}, steps: [{one: INSERT INTO notes (text) VALUES ($text) RETURNING id}]}}
tasks: {t: {prompt: a and b, solution: [{add: {text: a}}, {add: {text: b}}]}}
"""
    )
    assert play(registry, call("add", text="b"), call("add", text="a")).json == {"id": "notes-2"}
    assert score(registry, call("add", text="b"), call("add", text="a")) == 1
