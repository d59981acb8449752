"""A small environment whose tools echo their arguments, and tokenizers that need no download."""

import re

from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

import envsched_gym as eg

INN = """\
name: inn
instructions: You run an inn.
state: {rooms: {key: room, fields: {room: string, guest: {type: string, optional: true}}, rows: [[B14, null]]}}
tools:
  find:
    description: Find a guest's room.
    params: {guest: string}
    steps: [{one: "SELECT room, $guest AS guest FROM rooms"}]
  quote:
    description: Quote a stay.
    params: {zip: string, nights: integer, late: boolean, extras: {type: array, items: {type: string}}}
    steps: [{one: "SELECT $zip AS zip, $nights AS nights, $late AS late, json($extras) AS extras"}]
tasks:
  ask: {prompt: Which room is Ana's?, solution: [find: {guest: Ana}], answer: B14, must_call: [find]}
"""
FIND = {"name": "find", "arguments": {"guest": "Ana"}}
QUOTE = {"name": "quote", "arguments": {"zip": "01234", "nights": 2, "late": True, "extras": ["cot", "sea, view"]}}
FIND_TEXT = '<tool_call>{"name":"find",   "arguments":{"guest":"Ana"}}</tool_call>'
CHATML = (
    "{% for each in messages %}<|im_start|>{{ each.role }}\n{{ each.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
SPECIAL = re.compile(r'<\|[\w"]+\|?>|<\w+\|>|<｜[^｜>]+｜>|\[/?[A-Z_]{4,}\]|</s>')


def tokenizer_for(template, eos="<|im_end|>", more=()):
    """A token for each byte and each of the template's markers. "An" is one too, so a text has two spellings."""
    vocabulary = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "An"]
    bpe = Tokenizer(models.BPE({token: number for number, token in enumerate(vocabulary)}, [("A", "n")]))
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    bpe.decoder = decoders.ByteLevel()
    bpe.add_special_tokens(sorted({*SPECIAL.findall(template), eos, "<s>", "<|pad|>", *more}))
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe,
        bos_token="<s>",
        eos_token=eos,
        pad_token="<|pad|>",
        chat_template=template,
        name_or_path="tiny",
    )


def load_inn(folder):
    (folder / "inn.yaml").write_text(INN)
    return eg.Registry.load(folder / "inn.yaml")


def start(registry, chat_format=None, **options):
    return registry.environments["inn"].start(eg.Start(registry.tasks[0], **options), chat_format)


def own_ids(tokens):
    return [token for token, own in zip(tokens.ids, tokens.mask, strict=True) if own]
