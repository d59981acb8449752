"""How each family of models writes a turn, as response templates for transformers' parser.

None is tied to a model's name. `ChatFormat` takes the first that reads back what the chat template writes.
"""

import re
from typing import Any

ResponseTemplate = dict[str, Any]

_NAMED = {"function": {"name": "{name}", "arguments": "{content}"}}
_PROSE = {"content": "text", "content_args": {"strip": False}, "repeats": True, "join": ""}
_HEADER = r"(?:<\|start\|>assistant)?"
_CHANNEL, _BODY = r"<\|channel\|>", r"<\|message\|>"
_BARE_CALL = r'\{[^{}]{0,40}"name"\s*:\s*"[^"]+"\s*,\s*"(?:parameters|arguments)"'


def _dialect(calls: dict[str, Any], thinking: tuple[str, str] = ("<think>", "</think>")) -> ResponseTemplate:
    reasoning = _PROSE | {"open": thinking[0], "close": thinking[1]}
    fields = {"reasoning_content": reasoning, "tool_calls": {"repeats": True, "content": "json"} | calls}
    return {"start_anchor_pattern": r"\A", "fields": fields | {"content": _PROSE}}


def _tagged(opener: str, closer: str, argument: str, **options: Any) -> dict[str, Any]:
    """Calls whose arguments each stand in a tag. Values are text, which the tool's schema then types."""
    patterns = {"open_pattern": opener, "close_pattern": closer, "transform": _NAMED}
    return patterns | {"content": "xml-inline", "content_args": {"tag_pattern": argument, **options}}


def _value_before(tag: str) -> str:
    """It stops at the next argument's tag, so that a model that repeats itself is read in linear time."""
    return rf"(?P<value>(?:(?!{tag}).)*?)"


_HARMONY = {
    "thinking": _PROSE | {"open_pattern": rf"{_HEADER}{_CHANNEL}analysis{_BODY}", "close": "<|end|>"},
    "content": _PROSE | {"open_pattern": rf"{_HEADER}{_CHANNEL}(?:final|commentary){_BODY}", "close": "<|end|>"},
    "tool_calls": {
        "open_pattern": rf"{_HEADER}(?:{_CHANNEL}\w+)? ?to=(?:functions\.)?(?P<name>[^\s<]+)[^{{]{{0,80}}?{_BODY}",
        "close": ["<|call|>", "<|end|>"],
        "repeats": True,
        "content": "json",
        "transform": _NAMED,
    },
    "unread": _PROSE,
}
_MISTRAL_THINKING = ("[THINK]", "[/THINK]")

DIALECTS: dict[str, ResponseTemplate] = {
    "Hermes": _dialect({"open": "<tool_call>", "close": "</tool_call>"}),
    "Qwen XML": _dialect(
        _tagged(
            r"<tool_call>\s*<function=(?P<name>[^>\n]+)>",
            r"</function>\s*</tool_call>",
            rf"<parameter=(?P<key>[^<>\n]+)>\n?{_value_before('<parameter=')}\n?</parameter>",
        )
    ),
    "GLM": _dialect(
        _tagged(
            r"<tool_call>\s*(?P<name>[^<\s{]+)",
            "</tool_call>",
            rf"<arg_key>(?P<key>[^<]+)</arg_key>\s*<arg_value>{_value_before('<arg_key>')}</arg_value>",
        )
    ),
    "Llama": _dialect({"open_pattern": rf"<\|python_tag\|>|\A\s*(?={_BARE_CALL})"}),
    "Harmony": {"start_anchor_pattern": r"\A", "fields": _HARMONY},
    "Mistral": _dialect(
        {
            "open_pattern": r"\[TOOL_CALLS\](?P<name>[^\[\s]+)(?:\[CALL_ID\]\w+)?\[ARGS\]",
            "close_pattern": r"(?=\[TOOL_CALLS\])",
            "transform": _NAMED,
        },
        _MISTRAL_THINKING,
    ),
    "Mistral list": _dialect({"open": "[TOOL_CALLS]"}, _MISTRAL_THINKING),
    "DeepSeek DSML": _dialect(
        _tagged(
            r'(?:<｜DSML｜ ?\w*calls>\s*)?<｜DSML｜ ?invoke name="(?P<name>[^"]+)">',
            r"</｜DSML｜ ?invoke>(?:\s*</｜DSML｜ ?\w*calls>)?",
            r'<｜DSML｜ ?parameter name="(?P<key>[^"<]+)" string="(?P<text>\w+)">'
            rf"{_value_before('<｜DSML｜')}</｜DSML｜",
            value_parser_by={"group": "text", "parsers": {"false": {"name": "json"}}},
        )
    ),
    "DeepSeek": _dialect(
        {
            "open_pattern": r"(?:<｜tool▁calls▁begin｜>)?<｜tool▁call▁begin｜>(?P<name>[^<]+)<｜tool▁sep｜>",
            "close_pattern": r"<｜tool▁call▁end｜>(?:<｜tool▁calls▁end｜>)?",
            "transform": _NAMED,
        }
    ),
    "Gemma": _dialect(
        {
            "open_pattern": r"<\|tool_call>call:(?P<name>[\w.-]+)",
            "close": "<tool_call|>",
            "content_args": {"unquoted_keys": True, "string_delims": [['<|"|>', '<|"|>']]},
            "transform": _NAMED,
        },
        ("<|channel>thought", "<channel|>"),
    ),
    "Python": _dialect(
        {
            "open": ["<|tool_call_start|>", "<function_calls>"],
            "close": ["<|tool_call_end|>", "</function_calls>"],
            "content": "python-call-list",
        }
    ),
}


def as_call_list(text: str) -> str:
    """OLMo writes a call on each line, where the parser of Python calls wants a list."""
    return re.sub(
        r"(?s)(?<=<function_calls>)(?!\s*\[).*?(?=</function_calls>|\Z)",
        lambda block: "[" + re.sub(r"(?<=\))\s*\n", ",", block[0].strip()) + "]",
        text,
    )


NULLS = {"Qwen XML": ("null", "None"), "GLM": ("null",)}
"""Where a value is bare text, these stand for null in a parameter that may be left out."""
