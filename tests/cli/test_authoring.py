import io
import json
from functools import partial

import pytest

from tests.helpers import CLOSE, run_command, shop


@pytest.fixture
def envsched(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return partial(run_command, capsys, monkeypatch)


@pytest.fixture
def check(envsched, tmp_path):
    def run(text):
        (tmp_path / "env.yaml").write_text(text)
        status, output = envsched("check", "env.yaml", "--json")
        return status, [fault["message"] for fault in json.loads(output)["faults"]]

    return run


def test_new_makes_a_clean_environment_and_never_overwrites(envsched):
    assert envsched("new", "shed")[0] == 0
    assert envsched("check", "shed", "--strict") == (0, "1 environment, 40 tasks, 0 errors, 0 warnings\n")
    status, message = envsched("new", "shed")
    assert status == 1
    assert "already exists" in message


def test_check_fails_on_an_error(check):
    assert check(shop("answer: 1", "anser: 2"))[0] == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (shop(CLOSE, prompt="Mark it closed."), "order_id='W-101', which the agent could not have seen"),
        (shop(CLOSE, "for_each: [{n: 1}, {n: 2}]", prompt="W-101 closed"), "duplicates shop/t/"),
        (shop("answer: yes", "for_each: [{n: 1}, {n: 2}]", prompt="Is $n small?"), "the same answer"),
        (shop(CLOSE, "topology: lookup -> report", prompt="W-101 closed"), "contradict the topology"),
        (shop(CLOSE, "setup: DELETE FROM orders WHERE zip = 02134", prompt="W-101 closed"), "changes nothing"),
        (shop(CLOSE, prompt="W-101 closed on {today}"), "Write $today"),
        ("max_steps: 1\n" + shop(CLOSE, prompt="W-101 closed"), "Raise max_steps"),
        (
            shop(
                "solution: [{pack: {order_id: W-101}}, {label: {parcel_id: 1, text: leave it with the neighbour}}]",
                prompt="Tell them to leave it with the neighbour for W-101.",
            ),
            "reaches labels.text, which is compared exactly",
        ),
    ],
    ids=range(8),
)
def test_check_warns(check, text, words):
    status, [message] = check(text)
    assert status == 0
    assert words in message


def test_check_makes_an_entry_point(check):
    status, [message] = check("name: a\nentry_point: CartPole-v1\ntasks: {t: {kwargs: {gravty: 1}}}")
    assert status == 1
    assert "gravty" in message


def test_free_and_derived_values_need_not_be_seen(check):
    solution = "solution: [{set: {order_id: W-101, note: Anything at all, total: 66}}]"
    assert check(shop(solution, "derived: [total]")) == (0, [])


def test_list_and_show(envsched):
    assert [row["name"] for row in json.loads(envsched("list", "library", "bank", "--json")[1])] == [
        "library",
        "bank",
    ]
    assert "find_member(email: string)" in envsched("show", "library")[1]
    assert "> find_member" in envsched("show", "library/borrow")[1]
    assert "Did you mean 'library/borrow'" in envsched("show", "library/borow")[1]


def test_a_prompt_is_not_read_as_markup(envsched, tmp_path):
    (tmp_path / "env.yaml").write_text(shop(CLOSE, prompt="'[bold]a[/x] :smile:'"))
    assert "[bold]a[/x] :smile:" in envsched("list", "env.yaml", "--tasks")[1]


def test_a_person_can_play(envsched, tmp_path, monkeypatch):
    (tmp_path / "env.yaml").write_text(shop(CLOSE))
    lines = ['get {"order_id": "W-9"}', "set oops", 'set order_id=W-101 tags=["a", "b"]']
    typed = "\n".join([*lines, 'set order_id=W-101 tags=[] status="closed"', "reply Done"])
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    status, output = envsched("play", "env.yaml")
    assert status == 0
    assert "No order W-9" in output
    assert output.count('{"ok":true}') == 2
    assert output.endswith("Reward 1. Passed.\n")


@pytest.mark.parametrize("words", [["list", "--tasks"], ["list"], ["show"], ["show", "e/t"], ["play"]])
def test_control_characters_reach_the_terminal_as_text(tmp_path, capsys, monkeypatch, words):
    text = "\x1b]0;title\x07\x9b2J"
    path = tmp_path / "e.yaml"
    path.write_text(json.dumps({"name": "e", "description": text, "tasks": {"t": {"prompt": text, "answer": "y"}}}))
    monkeypatch.setattr("sys.stdin", io.StringIO("reply y\n"))
    assert r"\x1b]0;title\x07\x9b2J" in run_command(capsys, monkeypatch, *words, path)[1]
