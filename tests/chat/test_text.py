"""Text with no chat format: no family's call passes for a reply, and no reply for a call."""

import pytest

from tests.chat.helpers import FIND, FIND_TEXT, start

FOREIGN_CALLS = [
    '{"name": "find", "parameters": {"guest": "Ana"}}<|eot_id|>',
    'I will look.\n```json\n{"arguments": {"guest": "Ana"}, "name": "find"}\n```',
    '<|python_tag|>find.call(guest="Ana")<|eom_id|>',
    '<|channel|>commentary to=functions.find <|constrain|>json<|message|>{"guest": "Ana"}<|call|>',
    '[TOOL_CALLS]find[ARGS]{"guest": "Ana"}</s>',
    'find{"guest": "Ana"}',
    '<|tool_call>call:find{guest:<|"|>Ana<|"|>}<tool_call|>',
    "call:find{guest:Ana}",
    "[find(guest='Ana')]",
    '<function_calls>find(guest="Ana")</function_calls>',
    "<tool_call>\n<function=find>\n<parameter=guest>\nAna\n</parameter>\n</function>\n</tool_call>",
    "<tool_call>find<arg_key>guest</arg_key><arg_value>Ana</arg_value></tool_call>",
    '<｜DSML｜invoke name="find">',
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>find",
    '<minimax:tool_call><invoke name="find">',
    "<|tool_calls_section_begin|>",
]


@pytest.mark.parametrize("text", FOREIGN_CALLS)
def test_another_familys_call_is_an_error_that_names_the_cause(inn, text):
    episode = start(inn)
    turn = episode.step(text)
    assert (episode.done, turn.errors, turn.text) == (False, 1, text)
    assert "another model family's form" in turn.observation and "chat_format" in turn.observation


@pytest.mark.parametrize(
    "text",
    [
        "B14<|im_end|>\n",
        "B14<|eot_id|><|end_of_text|><|end_of_text|>",
        "B14</s>",
        "B14<turn|>",
        "</think>B14<｜end▁of▁sentence｜>",
        "<think>Or [TOOL_CALLS]?</think>B14<|user|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>B14<|return|>",
    ],
)
def test_the_end_of_a_turn_does_not_spoil_a_reply(inn, text):
    episode = start(inn)
    episode.step(FIND)
    assert episode.step(text).verdict.reward == 1


@pytest.mark.parametrize(
    "text", ['{"name": "Ana", "room": "B14"}', "I used find (twice).", "f(x) = 2", "[B14]", "<b>B14</b>"]
)
def test_a_reply_that_looks_like_code_is_a_reply(inn, text):
    assert start(inn).step(text).terminated


def test_a_call_before_the_end_of_a_turn_runs(inn):
    assert start(inn).step(FIND_TEXT + "<|im_end|>").observation == '{"room":"B14","guest":"Ana"}'
