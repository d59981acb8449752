"""The chat templates of real model families, as TRL ships them."""

import json
from importlib.resources import files

import pytest

import envsched_gym as eg
from tests.chat.helpers import FIND, INN, QUOTE, load_inn, own_ids, start, tokenizer_for

DEEPSEEK = "<｜end▁of▁sentence｜>"
FAMILIES = {
    **dict.fromkeys(["qwen2_5", "qwen3", "qwen3_coder", "qwen3_5_think", "qwen3_8", "nemotron_3_nano"], "<|im_end|>"),
    **dict.fromkeys(["glm4moe", "glm5", "olmo3_instruct", "phi3"], "<|endoftext|>"),
    **dict.fromkeys(["llama3_1", "llama3_2", "llama3_1_v2"], "<|eot_id|>"),
    **dict.fromkeys(["mistral_nemo", "mistral_medium_3_5"], "</s>"),
    **dict.fromkeys(["deepseekv4_1_flash", "deepseekv3_v5", "deepseekv3_v5_training"], DEEPSEEK),
    **dict.fromkeys(["lfm2_2_5", "smollm2", "smollm3"], "<|im_end|>"),
    "gptoss": "<|return|>",
    "gemma4": "<eos>",
    "gemma3": "<end_of_turn>",
}
pytestmark = pytest.mark.filterwarnings("ignore:The chat template")
each_family = pytest.mark.parametrize("family", FAMILIES)


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    return load_inn(tmp_path_factory.mktemp("inn"))


def format_of(family):
    template = (files("trl") / "chat_templates" / f"{family}.jinja").read_text()
    return eg.ChatFormat(tokenizer_for(template, FAMILIES[family], ["<|python_tag|>", "<|eom_id|>", "<|constrain|>"]))


def render(chat_format, chat, messages):
    return chat_format.tokenizer.apply_chat_template(
        messages, tools=chat.tools, add_generation_prompt=True, tokenize=False
    )


@each_family
def test_what_the_template_writes_is_read_back_and_played(inn, family):
    chat_format = format_of(family)
    written, played = start(inn, chat_format), start(inn, chat_format)
    for action in QUOTE, FIND, {"role": "assistant", "content": "B14"}:
        ids = list(written.step(action).ids)
        turn = played.step(ids)
        if not turn.verdict:
            chat = played.transcript
            assert [call["function"] for call in chat_format.parse(ids, chat.tools)["tool_calls"]] == [action]
            results = chat_format.tokenizer.decode(turn.result_ids)
            assert render(chat_format, chat, chat.messages).endswith(results) and not turn.errors
            assert next(iter(json.loads(turn.observation).values())) in results
    assert played.transcript.reward == 1 and played.transcript.tokens == written.transcript.tokens


@each_family
def test_the_reference_wins_as_it_is(inn, family):
    episode = start(inn, format_of(family))
    assert [episode.step(action) for action in [*episode.task.solution, episode.task.answer]][-1].verdict.reward == 1


@each_family
def test_a_damaged_call_is_never_a_reply_and_its_chat_still_renders(inn, family):
    chat_format = format_of(family)
    tokenizer = chat_format.tokenizer
    *ids, end = start(inn, chat_format).step(FIND).ids
    text = tokenizer.decode(ids)
    value = text.index("Ana")
    for damaged in (
        text[:value],
        text[: value + 2],
        text.replace("Ana", '"' + "[" * 3000),
        text[: value - 1] + "[" * 3000,
    ):
        episode, sampled = start(inn, chat_format), [*tokenizer.encode(damaged, add_special_tokens=False), end]
        turn = episode.step(sampled)
        assert turn.calls and not episode.done and own_ids(episode.transcript.tokens) == sampled
        assert render(chat_format, episode.transcript, episode.transcript.messages)


@pytest.mark.parametrize(
    ("family", "text"),
    [
        ("llama3_1", '<|python_tag|>{"name": "find", "parameters": {"guest": "Ana"}}<|eom_id|>'),
        ("llama3_2", '{"type": "function", "name": "find", "parameters": {"guest": "Ana"}}'),
        ("gptoss", '<|channel|>commentary to=functions.find <|constrain|>json<|message|>{"guest":"Ana"}<|call|>'),
        (
            "gptoss",
            "<|channel|>analysis<|message|>Look.<|end|><|start|>assistant<|channel|>commentary<|message|>One moment."
            '<|end|><|start|>assistant to=functions.find<|channel|>commentary<|message|>{"guest":"Ana"}<|call|>',
        ),
        ("mistral_nemo", '[TOOL_CALLS][{"name": "find", "arguments": {"guest": "Ana"}, "id": "1"}]</s>'),
        (
            "qwen3",
            f"<think>Not <tool_call>{json.dumps(QUOTE)}</tool_call></think><tool_call>{json.dumps(FIND)}</tool_call>",
        ),
    ],
)
def test_forms_that_models_write_and_templates_do_not(inn, family, text):
    assert start(inn, format_of(family)).step(text).observation == '{"room":"B14","guest":"Ana"}'


def test_thinking_that_the_template_opened_and_the_model_never_closed_is_no_reply(inn):
    episode = start(inn, format_of("qwen3_5_think"), given=1)
    assert "never closed" in episode.step("B14<|im_end|>").observation


@each_family
def test_a_chat_played_without_the_tokenizer_renders_with_its_arguments_quoted_once(inn, family):
    episode, chat_format = start(inn), format_of(family)
    start(inn, chat_format)
    episode.step({"name": "quote", "arguments": {"extras": ["cot"]}})
    text = render(chat_format, episode.transcript, episode.transcript.messages)
    assert "cot" in text and '\\"cot' not in text


@each_family
def test_two_calls_at_once_are_both_in_the_tokens_or_else_refused(inn, family):
    chat_format = format_of(family)
    episode = start(inn, chat_format)
    turn = episode.step([FIND, QUOTE])
    assert ("one call per turn" in turn.observation) == (family in ("llama3_1", "llama3_2", "gptoss"))
    assert all(name in chat_format.tokenizer.decode(turn.ids) for name in ("find", "quote"))
    assert render(chat_format, episode.transcript, episode.transcript.messages)


@pytest.mark.parametrize("family", ["qwen3_coder", "glm4moe"])
def test_null_is_told_from_text_where_values_are_bare(declare, family):
    registry = declare(INN.replace("params: {guest: string}", "params: {guest: {type: string, optional: true}}"))
    ids = start(registry, format_of(family)).step({"name": "find", "arguments": {"guest": None}}).ids
    assert json.loads(start(registry, format_of(family)).step(ids).observation)["guest"] is None


def test_tokens_that_would_teach_another_call_are_warned_of(inn):
    with pytest.warns(UserWarning, match="does not read back"):
        start(inn, format_of("lfm2_2_5")).step({"name": "find", "arguments": {"guest": "O'Brien"}})
