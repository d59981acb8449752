import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage

import envsched_gym as eg
from tests.helpers import CLOSE, call, play, shop

PACK = call("pack", order_id="W-101")


def block(body):
    return f"<tool_call>\n{body if isinstance(body, str) else json.dumps(body)}\n</tool_call>"


def message(*calls):
    tool_calls = [
        {"id": f"id{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    return {"role": "assistant", "content": None, "tool_calls": tool_calls}


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.yaml"
    path.write_text("max_steps: 4\n" + shop(CLOSE))
    return eg.Registry.load(path)


@pytest.mark.parametrize(
    "action",
    [
        PACK,
        [PACK],
        {"name": "pack", "arguments": '{"order_id": "W-101"}'},
        message(("pack", '{"order_id": "W-101"}')),
        ChatCompletionMessage.model_validate(message(("pack", '{"order_id": "W-101"}'))),
        {"role": "assistant", "content": block(PACK)},
        f"I will pack it. {block(PACK)}",
        f"<think>Perhaps {block(PACK)}?</think>{block(PACK)}",
        f"Perhaps {block(PACK)}?</think>{block(PACK)}",
    ],
)
def test_every_form_of_a_call_runs_once(registry, action):
    last = play(registry, action)
    assert (last.json, last.info["errors"], last.terminated) == ({"parcel_id": 1}, 0, False)


def test_null_arguments_are_none_and_a_list_is_an_error(registry):
    assert "required" in play(registry, {"name": "pack", "arguments": None}).json["error"]
    assert "must be a JSON object" in play(registry, {"name": "pack", "arguments": [1]}).json["error"]


@pytest.mark.parametrize("most", ["5", 5.0, 5])
def test_the_schema_decides_types(registry, most):
    assert play(registry, call("by_zip", zip="02134", most=most)).observation == '[{"order_id":"W-101","most":5}]'


@pytest.mark.parametrize("most", ["5.5", True, "five", 2**70, float("inf")])
def test_a_value_of_another_type_is_an_error_observation(registry, most):
    last = play(registry, call("label", parcel_id=most, text="a"))
    assert last.info["errors"] == 1
    assert "error" in last.json


def test_parallel_calls_give_results_in_order_with_their_ids(registry):
    good = ("pack", '{"order_id": "W-101"}')
    last = play(registry, message(good, ("pack", '{"order_id": '), good))
    results = [each for each in last.info["messages"] if each["role"] == "tool"]
    assert [each["tool_call_id"] for each in results] == ["id0", "id1", "id2"]
    assert [list(each) for each in last.json] == [["parcel_id"], ["error"], ["parcel_id"]]
    assert last.info["errors"] == 1


def test_a_malformed_block_spoils_only_itself(registry):
    last = play(registry, block(PACK) + block('{"name": "pack, "arguments": {}}') + block(PACK))
    assert [list(each) for each in last.json] == [["parcel_id"], ["error"], ["parcel_id"]]


def test_an_invented_tool_lists_the_tools_and_the_episode_goes_on(registry):
    assert "The tools are: get, by_zip" in play(registry, call("teleport")).json["error"]
    assert play(registry, call("teleport"), *registry.tasks[0].solution, "Done.").reward == 1


@pytest.mark.parametrize(
    "text", ['<tool_call>{"name": "get"', block("get(1)"), "<think>Hmm", "</tool_call>", block("[]")]
)
def test_a_broken_call_is_not_a_reply(registry, text):
    last = play(registry, text)
    assert (last.terminated, last.info["errors"]) == (False, 1)


@pytest.mark.parametrize("text", ["</tool_call><think>", "'; DROP TABLE orders; --", "$today ${x}", "héllo ✓"])
def test_an_agents_text_stays_text(registry, text):
    last = play(registry, block(call("get", order_id=text)))
    assert last.json == {"error": f"No order {text}."}
    assert text in last.observation


def test_truncate_and_max_steps_are_scored_failures(registry):
    [solve], look = registry.tasks[0].solution, call("get", order_id="W-101")
    for last in (play(registry, solve, eg.Truncate()), play(registry, solve, look, look, look)):
        assert (last.reward, last.truncated, last.info["scored"]) == (0, True, True)
    assert play(registry, solve, look, look, "Done.").reward == 1


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("x" * 2_000_000, "at most 1,048,576 characters"),
        (call("get", order_id="x" * 2_000_000), "at most 1,048,576 characters"),
        ([PACK] * 65, "at most 64 calls"),
        ("<tool_call>" * 50_000, "at most 64 calls"),
        ('<tool_call>"</think>' * 50_000, "at most 64 calls"),
        ({"name": "set", "arguments": '{"meta":' * 900 + "1" + "}" * 900}, "at most 64 levels"),
    ],
    ids=range(6),
)
def test_actions_past_a_limit_are_error_observations(registry, action, words):
    assert words in play(registry, action).json["error"]


_text = st.text(st.characters(), max_size=8)
_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _text | st.sampled_from(["W-101", "now", "[1]", "1e999"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_text, inner, max_size=3),
    max_leaves=5,
)
_keys = st.sampled_from(["order_id", "zip", "most", "total", "tags", "meta", "day", "parcel_id", "text", "status"])
_calls = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["get", "by_zip", "set", "drop", "pack", "label", "plus_week"]) | _json,
        "arguments": st.dictionaries(_keys, _json, max_size=3) | _json,
    }
)
_pieces = (
    st.sampled_from(["<tool_call>", "</tool_call>", "<think>", "</think>", '"', "\\"]) | _text | _calls.map(json.dumps)
)
_actions = (
    _calls | st.lists(_calls | _json, max_size=3) | st.lists(_pieces, max_size=6).map("".join) | _calls.map(block)
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(_actions)
def test_no_action_crashes_an_episode_or_reaches_the_next(registry, action):
    last = play(registry, action)
    assert last.terminated or last.json is not None
    assert play(registry, call("get", order_id="W-101")).json["total"] == 33
