import json

import pytest

from tests.helpers import run_command

INN = """\
name: inn
max_steps: {steps}
state:
  rooms:
    key: room
    fields: {{room: string, price: integer, seen: {{type: boolean, default: false, compare: {seen}}}}}
    rows: [[R-11, 80, false], [R-25, 95, false], [R-37, 120, false]]
  stays:
    key: stay_id
    fields:
      stay_id: {{type: integer, generated: true}}
      room: {{ref: rooms}}
      nights: integer
      arrives: {arrives}
      wish: {{type: string, compare: {wish}}}
    rows: [[7000, R-11, 1, "2025-01-01T10:00:00Z", none]]
tools:
  get:
    params: {{room: string}}
    steps: [one: UPDATE rooms SET seen = true WHERE room = $room RETURNING price]
  book:
    params: {{room: string, nights: integer, arrives: string, wish: string, quiet: {{type: boolean, default: false}}}}
    steps: [one: "INSERT INTO stays VALUES (NULL, $room, $nights, $arrives, $wish) RETURNING stay_id"]
  cancel:
    params: {{stay_id: integer}}
    steps: [run: DELETE FROM stays WHERE stay_id = $stay_id]
tasks:
  price:
    for_each: SELECT room, price FROM rooms
    prompt: What does $room cost?
    solution: [get: {{room: $room}}]
    answer: $price
  book:
    for_each: SELECT room FROM rooms
    prompt: Book $room for 3 nights from 2025-05-01 14:00 UTC. I need a cot for the baby.
    solution:
      - book: {{room: $room, nights: 3, arrives: "2025-05-01T14:00:00Z", wish: cot for baby}}
        as: r
    {checks}
"""
SOUND = {"steps": 20, "seen": "ignore", "arrives": "datetime", "wish": "words", "checks": "mentions: $r.stay_id"}


@pytest.fixture
def audit(tmp_path, capsys, monkeypatch):
    def run(*options, **changes):
        (tmp_path / "inn.yaml").write_text(INN.format(**SOUND | changes))
        return run_command(capsys, monkeypatch, "audit", tmp_path / "inn.yaml", *options)

    return run


def test_a_sound_environment_passes(audit):
    status, output = audit("--json")
    result = json.loads(output)
    assert (status, result["flaws"], result["templates"], result["tasks"]) == (0, [], 2, 6)
    assert min(result["harmless"], result["harmful"]) > 50


@pytest.mark.parametrize(
    ("changes", "kind", "variation", "fix"),
    [
        ({"checks": ""}, "wrong pass", "a false report of failure", "`mentions`"),
        ({"wish": "nonempty"}, "wrong pass", "junk as free text: stays.wish", "`compare: words`"),
        ({"wish": "exact"}, "wrong fail", "free text reworded: stays.wish", "`compare: words`"),
        ({"arrives": "string"}, "wrong fail", "a time in another zone: stays.arrives", "`type: datetime`"),
        ({"steps": 2}, "wrong fail", "a failed call first", "`max_steps`"),
        ({"seen": "exact"}, "wrong fail", "an extra look-up", "`compare: ignore`"),
        (
            {"checks": "mentions: $room\n    expect: SELECT 1 FROM stays WHERE room = $room AND stay_id > 7000"},
            "wrong pass",
            "an argument changed: book.nights",
            "`expect`",
        ),
    ],
)
def test_each_weakness_is_found_with_the_key_that_fixes_it(audit, changes, kind, variation, fix):
    status, output = audit("--json", **changes)
    found = [each for each in json.loads(output)["flaws"] if (each["kind"], each["variation"]) == (kind, variation)]
    assert status == 1
    assert fix in found[0]["fix"]


def test_a_finding_shows_its_line_its_episode_and_its_fix(audit):
    status, output = audit(checks="")
    lines = output.splitlines()
    assert status == 1
    assert "inn.yaml:33: inn/book: wrong pass: a false report of failure (3×)" in lines[0]
    assert [line.split()[0] for line in lines[1:7]] == ["user", "assistant", "tool", "assistant", "verdict", "fix"]
    assert "3 of" in lines[-1]


def test_no_judge_is_asked(audit):
    status, output = audit(checks="verifier: llm_judge\n    rubric: Be kind.")
    assert (status, "No judge was asked" in output) == (0, True)


def test_an_environment_with_no_reference_is_an_error(tmp_path, capsys, monkeypatch):
    (tmp_path / "lake.yaml").write_text("name: lake\nentry_point: FrozenLake-v1\ntasks: {cross: {}}")
    assert "nothing to audit" in run_command(capsys, monkeypatch, "audit", tmp_path / "lake.yaml")[1]
