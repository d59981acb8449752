"""Keeping a chat's tokens, beside rendering and tokenising the whole chat anew each turn. It downloads a tokenizer."""

import json
import re
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import AutoTokenizer

import envsched_gym as eg
from benchmarks.measure import Row, cpu_seconds
from envsched_gym.bundled import ENVIRONMENTS

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def play(registry: eg.Registry, actions: list[object], chat_format: eg.ChatFormat, keep: bool) -> None:
    """The episode's own work is in both figures."""
    episode = registry.environments["library"].start(registry.tasks[0], chat_format if keep else None)
    for action in actions:
        chat = episode.transcript
        prompt = chat.token_ids if keep else chat_format.tokenizer.apply_chat_template(chat.messages, tools=chat.tools)
        assert prompt and not episode.step(action).verdict


def rows(large: bool) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        text = re.sub(r"(?m)^max_steps:.*\n", "", (ENVIRONMENTS / "library.yaml").read_text(encoding="utf-8"))
        Path(folder, "env.yaml").write_text(f"{text}\nmax_steps: 1000\n", encoding="utf-8")
        registry = eg.Registry.load(folder)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, model_max_length=10**9)
    chat_format = eg.ChatFormat(tokenizer)
    with warnings.catch_warnings(action="ignore"):
        registry.make(chat_format=chat_format)
    for turns in 5, 30, 120:
        texts = [f"<tool_call>{json.dumps(task.solution[0])}</tool_call><|im_end|>" for task in registry.tasks[:turns]]
        kept = partial(play, registry, [tokenizer.encode(text) for text in texts], chat_format, True)
        anew = partial(play, registry, texts, chat_format, False)
        ours, theirs = (min(cpu_seconds(each) for _ in range(5)) / len(texts) * 1e3 for each in (kept, anew))
        yield Row(f"A turn of a chat of {len(texts)}", ours, theirs, "ms", "rendering anew")
