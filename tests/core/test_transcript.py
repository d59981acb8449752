import asyncio
import json
import pickle

import pytest

import envsched_gym as eg
from envsched_gym.core import Ticket
from envsched_gym.scheduling import Dispatcher
from tests.chat.helpers import FIND, FIND_TEXT, load_inn, start


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    return load_inn(tmp_path_factory.mktemp("inn"))


def served(arguments, **fields):
    call = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call | fields.pop("call", {})], **fields}


def after(inn, *actions):
    episode = start(inn)
    for action in actions:
        episode.step(action)
    return episode.transcript


def test_arguments_are_a_dict_for_templates_and_the_models_own_text_for_servers(inn):
    chat = after(inn, served('{ "guest":"Ana" }'))
    assert chat.messages[2]["tool_calls"][0]["function"] == FIND and chat.messages[3]["name"] == "find"
    assert chat.to_openai()[2]["tool_calls"][0]["function"]["arguments"] == '{ "guest":"Ana" }'


def test_reasoning_and_a_providers_fields_are_kept(inn):
    signature = {"extra_content": {"google": {"thought_signature": "s"}}}
    chat = after(
        inn, served("{}", reasoning_content="Hm.", call=signature, audio=None), {"content": "B14", "reasoning": "So."}
    )
    for messages in chat.messages, chat.to_openai():
        assert messages[2]["reasoning_content"] == "Hm." and "audio" not in messages[2]
        assert messages[2]["tool_calls"][0].items() >= signature.items() and messages[4]["reasoning"] == "So."


@pytest.mark.parametrize(
    ("action", "written"),
    [
        ('Let me see. <tool_call>{"name": "find", "argu</tool_call>', None),
        (FIND_TEXT + "<tool_call>find(Ana)</tool_call>", "<tool_call>find(Ana)</tool_call>"),
        (served('{"guest": Ana'), '{"guest": Ana'),
        (served("[1]"), "[1]"),
        ([{"tool": "find"}], '{"tool": "find"}'),
        (eg.Truncate("The room is"), "The room is"),
        (eg.Truncate(served('{"guest": "A')), '{"guest": "A'),
    ],
)
def test_a_faulty_turn_is_kept_as_written_in_a_chat_that_servers_accept(inn, action, written):
    messages = after(inn, action).to_openai()
    assert (written or action) in messages[2]["content"]
    calls = messages[2].get("tool_calls", [])
    assert all(
        call["function"]["name"] == "find" and isinstance(json.loads(call["function"]["arguments"]), dict)
        for call in calls
    )
    assert {each["tool_call_id"] for each in messages if each["role"] == "tool"} <= {call["id"] for call in calls}
    assert isinstance(action, eg.Truncate) or "error" in messages[-1]["content"]


def test_an_edit_reaches_no_other_episode(inn):
    env = inn.make()
    clean = json.dumps(env.reset()[1])
    info = env.reset()[1]
    info["tools"][0]["function"]["parameters"]["properties"].clear()
    info["messages"][0]["content"] = ""
    for tools in (
        [] + env.reset()[1]["tools"],
        list(env.reset()[1]["tools"]),
        pickle.loads(pickle.dumps(env.reset()[1]["tools"])),
    ):
        tools[1]["function"].clear()
    env.step(FIND)
    env.unwrapped.transcript.tools[0].clear()
    env.unwrapped.transcript.messages[2]["tool_calls"][0]["function"]["arguments"].clear()
    assert json.dumps(env.reset()[1]) == clean and env.step(FIND)[4]["errors"] == 0


def test_a_transcript_passes_through_json(inn):
    chat = after(inn, "<tool_call>", FIND, "B14")
    again = eg.Transcript.from_dict(json.loads(json.dumps(chat.to_dict())))
    assert (again.messages, again.tools, again.ending, again.steps) == (chat.messages, chat.tools, chat.ending, 3)
    assert again.outcome == eg.Outcome(1)


def test_a_copy_and_a_snapshot_carry_the_messages_and_go_their_own_way(inn):
    episode, restored = start(inn), start(inn)
    episode.step(FIND)
    restored.restore(pickle.loads(pickle.dumps(episode.snapshot())))
    for twin in episode.copy(), restored:
        assert (
            twin.transcript.messages == episode.transcript.messages
            and twin.transcript.tools == episode.transcript.tools
        )
        assert twin.step(FIND).messages[1]["tool_call_id"] != episode.transcript.messages[3]["tool_call_id"]
        assert asyncio.run(twin.astep("B14")).verdict.reward == 1
    assert len(episode.transcript.turns) == 1 and not episode.done


def test_a_ticket_can_cross_a_network(inn):
    dispatcher = Dispatcher(eg.Scheduler(inn), group_size=2)
    first, second = (Ticket(*json.loads(json.dumps(ticket))) for ticket in dispatcher.issue(2))
    assert dispatcher.follow(second, after(inn, "No idea.")) is None
    assert dispatcher.follow(second, after(inn, FIND, "B14")) is None  # a repeat
    assert dispatcher.follow(first.id, after(inn, FIND, "B14")).rewards.tolist() == [1, 0]
