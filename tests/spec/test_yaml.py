import contextlib
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import envsched_gym as eg
from envsched_gym.bundled import REGISTRY
from tests.helpers import CLOSE, call, line_of, play, shop


@pytest.mark.parametrize("text", ["NO", "on", "02134", "12:30", "2026-01-05", "1.10", "True", "1e3", "0x1F"])
def test_a_string_field_keeps_the_text_as_typed(declare, text):
    registry = declare(shop(CLOSE).replace("zip: 02134", f"zip: {text}"))
    assert play(registry, call("get", order_id="W-101")).json["zip"] == text


def test_a_number_field_reads_exponents(declare):
    registry = declare(shop(CLOSE).replace("total: 33,", "total: 1e-5,"))
    assert play(registry, call("get", order_id="W-101")).json["total"] == 1e-5


@pytest.mark.parametrize(
    "lines",
    [
        ["answer: #W123"],
        ["answer: Order #W123 is open"],
        ["mentions:", "  - #W123"],
        ["solution: [{get: {order_id: #W123}}]"],
        ["mentions: [a, #W123]"],
    ],
)
def test_an_unquoted_hash_is_refused_with_its_line(refusal, lines):
    text = shop(*lines)
    message = refusal(text)
    assert f"env.yaml:{line_of(text, '#W123')}:" in message
    assert "quote" in message


def test_two_tools_with_one_name_give_both_lines(refusal):
    text = shop(CLOSE).replace("  drop:", "  get: # again")
    message = refusal(text)
    assert f"env.yaml:{line_of(text, '# again')}:" in message
    assert f"env.yaml:{line_of(text, '  get:')}." in message


def test_anchors_and_merge_keys_work(declare):
    registry = declare(shop(CLOSE).replace("  t:", "  t: &base") + "  u:\n    prompt: Other.\n    <<: *base\n")
    assert registry.task("shop/u").solution == registry.task("shop/t").solution
    assert registry.task("shop/u").prompt == "Other."


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BOMB, "Aliases expand to more than"),
        ("a: " + "[" * 70 + "]" * 70, "Nested more than 64"),
        ("a: " + "[" * 100_000, "env.yaml:1:"),
        ("a: &a [*a]", "No finished anchor"),
        ("a: !!python/object/apply:print [1]", "Tags such as"),
        ("# " + "x" * 17_000_000, "the limit is 16,777,216"),
        ("name: a\n---\nname: b", "second YAML document"),
        ("name: a\n\ttools: {}", "env.yaml:2: Not valid YAML"),
        ("", "must be a mapping"),
        ("name: é".encode("latin-1"), "Save it as UTF-8"),
    ],
    ids=range(10),
)
def test_unusable_files_are_refused(refusal, text, words):
    assert words in refusal(text)


def test_every_fault_is_reported_at_once(refusal):
    text = shop("solutoin: [{get: {order_id: W-9}}]", "answer: 1").replace("WHERE zip =", "WHERE zpi =")
    text += f"  u: {{prompt: $nobody, {CLOSE}}}\n  v: {{prompt: a, topology: lokup, {CLOSE}}}\n"
    message = refusal(text)
    for words in (
        "Did you mean 'solution'",
        "Did you mean 'zip'",
        "No order W-9",
        "$nobody",
        "Did you mean 'lookup'",
    ):
        assert words in message


def test_dollars_in_text(declare):
    rows = "for_each: [{who: $today, file: a}]"
    registry = declare(shop(CLOSE, rows, prompt="Pay $5 and $$x to $who by ${today}x. See $file.pdf."))
    assert registry.tasks[0].prompt == "Pay $5 and $x to $today by 2025-03-03x. See a.pdf."


def test_ids_survive_edits_to_other_rows(declare):
    text = shop(
        "for_each: SELECT order_id FROM orders",
        "solution: [{drop: {order_id: $order_id}}]",
        prompt="$order_id",
    )
    before = {task.prompt: task.id for task in declare(text).tasks}
    more = text.replace("    rows:\n", "    rows:\n      - {order_id: W-001, total: 1, zip: a}\n")
    assert before.items() < {task.prompt: task.id for task in declare(more).tasks}.items()
    assert [task.id for task in declare(text + "    id: $order_id\n").tasks] == [
        "shop/t/W-101",
        "shop/t/W-202",
    ]


def test_phrasings_vary_over_tasks_and_sample_keeps_a_few(declare):
    rows = f"for_each: SELECT value AS n FROM json_each('{list(range(99))}')"
    registry = declare(shop(CLOSE, rows, "sample: 20", prompt="[One $n, Two $n]"))
    assert len(registry.tasks) == 20
    assert {task.prompt[:3] for task in registry.tasks} == {"One", "Two"}


def test_each_repeats_a_call_over_a_result(declare):
    lines = ["  - {by_zip: {zip: z}, as: found}", "  - {drop: {order_id: $it.order_id}, each: $found}"]
    registry = declare(shop("setup: UPDATE orders SET zip = 'z'", "solution:", *lines))
    assert registry.tasks[0].solution[1:] == [call("drop", order_id="W-101"), call("drop", order_id="W-202")]


@settings(derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(["lookup", "update", "->", "[", "]", ",", ";", " ", "x", "→"]), max_size=9))
def test_a_topology_is_read_or_refused(declare, parts):
    text = "".join(parts)
    try:
        assert declare(shop(CLOSE, f"topology: '{text}'")).tasks[0].topology == text.strip()
    except eg.SpecError as error:
        assert "stage" in str(error)


def test_a_damaged_file_loads_or_gives_a_spec_error(declare):
    rng, loaded = random.Random(0), 0
    sources = [(REGISTRY / "starter.yaml").read_text(), shop(CLOSE, "mentions: [a]", "never: 1 = 2")]
    junk = [
        "",
        "[]",
        "{}",
        "null",
        "7",
        "$x",
        "[[a]]",
        "{a: b}",
        "true",
        "'",
        "-1",
        "a b",
        "{ref: orders}",
        "\\0",
    ]
    for _ in range(400):
        words = rng.choice(sources).split(" ")
        place = rng.choice([index for index, word in enumerate(words) if word])
        words[place] = rng.choice(junk) + (words[place][-1] if words[place][-1] in "\n,:}" else "")
        with contextlib.suppress(eg.SpecError):
            loaded += bool(declare(" ".join(words)).tasks)
    assert 0 < loaded < 400
