"""A tiny chat model that has imitated a registry's solutions, built in seconds with no download."""

import random
import re
from importlib.resources import files
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast, Qwen3Config, Qwen3ForCausalLM
from transformers.utils.chat_template_utils import render_jinja_template

import envsched_gym as eg

CHAT_TEMPLATE = (files("trl") / "chat_templates" / "qwen2_5.jinja").read_text()
TAGS = ["<tool_call>", "</tool_call>"]


def solved_chat(registry: eg.Registry, task: eg.Task) -> str:
    environment = registry.environments[task.env]
    episode = environment.start(task)
    messages = episode.opening()
    for call in task.solution:
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "content": episode.step(call).observation})
    messages.append({"role": "assistant", "content": task.answer})
    [text], _ = render_jinja_template([messages], tools=environment.tools, chat_template=CHAT_TEMPLATE)
    return text


def build_tokenizer(registry: eg.Registry) -> PreTrainedTokenizerFast:
    """Each value is a token, and so is each stretch of text between values. That keeps sequences short."""
    values = {task.answer for task in registry.tasks if task.answer}
    values |= {str(value) for task in registry.tasks for call in task.solution for value in call["arguments"].values()}
    pieces = rf"\b(?:{'|'.join(map(re.escape, sorted(values)))})\b|^assistant\n"
    bpe = Tokenizer(models.BPE())
    bytewise = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    bpe.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(pieces), "isolated"), bytewise])
    bpe.decoder = decoders.ByteLevel()
    bpe.add_special_tokens(special := ["<|pad|>", "<|im_start|>", "<|im_end|>"])
    texts = [solved_chat(registry, task) for task in registry.tasks]
    stretches = re.split("|".join(map(re.escape, special + TAGS)), "".join(texts))
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bpe.train_from_iterator(
        stretches, trainers.BpeTrainer(special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    )
    bpe.add_tokens(TAGS)
    return PreTrainedTokenizerFast(
        tokenizer_object=bpe, pad_token="<|pad|>", eos_token="<|im_end|>", chat_template=CHAT_TEMPLATE
    )


def build(registry: eg.Registry, folder: Path, steps: int = 120) -> str:
    """Save the model in `folder`. It imitates for too few steps to be reliable, which leaves RL something to do."""
    torch.manual_seed(0)
    tokenizer, rng = build_tokenizer(registry), random.Random(0)
    config = Qwen3Config(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=4,
        head_dim=16,
        max_position_embeddings=1024,
        tie_word_embeddings=True,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = Qwen3ForCausalLM(config)
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
    texts = [solved_chat(registry, task) for task in registry.tasks if task.split == "train"]
    for _ in range(steps):
        batch = tokenizer(rng.sample(texts, 8), padding=True, return_tensors="pt")
        model(**batch, labels=batch.input_ids.masked_fill(batch.attention_mask == 0, -100)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
