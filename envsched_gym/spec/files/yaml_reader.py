"""YAML to plain data with line numbers. Unquoted scalars stay text until their destination gives them a type."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from envsched_gym.spec import limits
from envsched_gym.spec.files.source import Map, Seq, Where, brief, read_text
from envsched_gym.spec.values import Plain

_NULLS = {"", "~", "null", "NULL"}
_SWALLOWED = re.compile(r"[\s,]*(#[^\s#,\]}]+)")
_SWALLOWED_IN_BRACKETS = re.compile(r"(?:[:,] |\[) ?(#\w+)[^#]*[\]}]")
_QUOTE_HINT = "Check the indentation (spaces, no tabs), and quote text that holds ': ' or '#', or starts with a symbol."


def read_yaml(path: Path) -> Where:
    """The top of the file. Its `node` is the content."""
    text = read_text(path, limits.YAML_BYTES)
    builder = _Builder(str(path), text.split("\n"))
    try:
        for event in yaml.parse(text, Loader=yaml.CSafeLoader):
            builder.feed(event)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        builder.refuse_swallowed_since_last_event(line)
        context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        message = f"Not valid YAML: {error.problem}{context}. {_QUOTE_HINT}"
        raise Where(str(path), line).error(message) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise Where(str(path), line).error(f"Not valid YAML: {error.reason}. Save it as plain UTF-8 text.") from None
    return Where(str(path), 1, builder.root)


@dataclass(slots=True)
class _Node:
    value: Any
    line: int
    anchor: str | None
    size: int = 1  # characters, were every alias written out
    depth: int = 0
    key: "_Node | None" = None  # in a mapping, the key that awaits its value


class _Builder:
    """Builds from parser events with a stack of its own, so that no input can overflow the interpreter's."""

    def __init__(self, file: str, lines: list[str]) -> None:
        self.root: Any = None
        self._file = file
        self._lines = lines
        self._open: list[_Node] = []
        self._anchors: dict[str, _Node] = {}
        self._expanded = 0
        self._line = 1

    def feed(self, event: Any) -> None:
        kind = type(event)
        line = self._line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise self._at(line).error(f"Tags such as {event.tag!r} are not supported. Quote it if it is text.")
        if kind is yaml.ScalarEvent:
            self._attach(_Node(self._scalar(event), line, event.anchor, len(event.value) + 1))
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            value = Map() if kind is yaml.MappingStartEvent else Seq()
            value.lines = {}
            self._open.append(_Node(value, line, event.anchor, depth=1))
            self._check_depth(0, line)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            self._attach(self._merged(self._open.pop()))
        elif kind is yaml.AliasEvent:
            self._attach(self._alias(event.anchor, line))

    def refuse_swallowed_since_last_event(self, until: int) -> None:
        """A comment that takes a closing bracket with it shows up as a syntax error further down."""
        for line in range(self._line, min(until, len(self._lines)) + 1):
            self._refuse_swallowed(_SWALLOWED_IN_BRACKETS.search(self._lines[line - 1]), line)

    def _refuse_swallowed(self, found: re.Match[str] | None, line: int) -> None:
        if found:
            raise self._at(line).error(
                f"YAML reads {brief(found[1])} as a comment. Put quotes around the value, "
                "or a space after '#' if it is a comment."
            )

    def _at(self, line: int) -> Where:
        return Where(self._file, line)

    def _check_depth(self, below: int, line: int) -> None:
        if len(self._open) + below > limits.NESTING:
            raise self._at(line).error(f"Nested more than {limits.NESTING} levels deep. Flatten it.")

    def _scalar(self, event: Any) -> str | None:
        if event.style or event.tag:
            return str(event.value)
        end = event.end_mark
        if end.line < len(self._lines):
            self._refuse_swallowed(_SWALLOWED.match(self._lines[end.line], end.column), end.line + 1)
        return None if event.value in _NULLS else Plain(event.value)

    def _alias(self, name: str, line: int) -> _Node:
        if (target := self._anchors.get(name)) is None:
            raise self._at(line).error(f"No finished anchor &{name} comes before this alias. Quote it if it is text.")
        self._expanded += target.size
        if self._expanded > limits.ALIAS_CHARACTERS:
            raise self._at(line).error(
                f"Aliases expand to more than {limits.ALIAS_CHARACTERS:,} characters. Use a rows file or a query."
            )
        self._check_depth(target.depth, line)
        return _Node(target.value, line, None, target.size, target.depth)

    def _merged(self, node: _Node) -> _Node:
        mapping = node.value
        if isinstance(mapping, Map) and "<<" in mapping:
            sources, line = mapping.pop("<<"), mapping.lines.pop("<<")
            for source in sources if isinstance(sources, Seq) else [sources]:
                if not isinstance(source, Map):
                    raise self._at(line).error(f"'<<' merges mappings, but found {brief(source)}.")
                for key, value in source.items():
                    mapping.setdefault(key, value)
                    mapping.lines.setdefault(key, source.lines[key])
        return node

    def _attach(self, node: _Node) -> None:
        if node.anchor:
            self._anchors[node.anchor] = node
        if not self._open:
            if self.root is not None and node.value is not None:
                raise self._at(node.line).error("A second YAML document starts here. Give it a file of its own.")
            self.root = self.root if node.value is None else node.value
            return
        parent = self._open[-1]
        parent.size += node.size
        parent.depth = max(parent.depth, node.depth + 1)
        if isinstance(parent.value, Seq):
            parent.value.lines[len(parent.value)] = node.line
            parent.value.append(node.value)
        elif parent.key is None:
            parent.key = node
        else:
            self._set(parent.value, parent.key, node.value)
            parent.key = None

    def _set(self, mapping: Map, key: _Node, value: Any) -> None:
        if not isinstance(key.value, str):
            raise self._at(key.line).error(f"A key must be text, but found {brief(key.value)}. {_QUOTE_HINT}")
        name = str(key.value)
        if name in mapping:
            first = f"{self._file}:{mapping.lines[name]}"
            raise self._at(key.line).error(f"{name!r} is already defined at {first}. Rename or remove one.")
        mapping[name] = value
        mapping.lines[name] = key.line
