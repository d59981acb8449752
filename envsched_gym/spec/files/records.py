"""Records from CSV, JSON and JSON Lines files, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from envsched_gym.spec import limits
from envsched_gym.spec.files.source import Where, brief, read_text
from envsched_gym.spec.values import Ambiguous, Plain, too_deep

Record = tuple[Where, dict[str, Any]]
Named = Callable[[str], dict[str, Any]]

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")
_HEADER_WITHIN = 20  # lines
_LONG_NUMBER = re.compile(r"[:,\[]\s*-?[0-9]{19}")  # which orjson would round
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_DECIMAL_POINT = re.compile(rf'(?m)(?:^|;)[ "]*(?!{_GROUPED.pattern}[ "]*(?:;|\r?$))-?[0-9]+\.[0-9]+[ "]*(?:;|\r?$)')


def read_records(path: Path, columns: Collection[str], named: Named | None = None) -> Iterator[Record]:
    """Each record with its place. A name that differs from one of `columns` only in case or spacing becomes it.

    CSV cells are `Plain`, and empty ones are left out.
    Where a JSON object holds the records, `named` gives the fields that each name implies.
    """
    suffix, file = path.suffix.lower(), str(path)
    if suffix not in SUFFIXES:
        raise Where(file).error(f"Cannot read {suffix!r} files. Save it as one of {', '.join(SUFFIXES)}.")
    text = read_text(path, limits.DATA_BYTES)
    spell = _Spelling(columns)
    if suffix in (".csv", ".tsv"):
        records = _csv(text, file, spell)
    else:
        records = _objects(_json(text, file, named, spell) if suffix == ".json" else _json_lines(text, file), spell)
    yield from islice(records, limits.ROWS)
    for where, _ in records:
        raise where.error(f"More than {limits.ROWS:,} records. Split the file.")


class _Spelling(dict[str, str]):
    """From a column's name as written to its declared name."""

    def __init__(self, columns: Collection[str]) -> None:
        super().__init__({column: column for column in columns})
        self.columns = set(columns)
        self._by_letters = {self._letters(column): column for column in columns}

    @staticmethod
    def _letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name).casefold()

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, self._by_letters.get(self._letters(name), name.strip()))


def _loads(text: str, where: Where) -> Any:
    try:
        content = orjson.loads(text)
        return json.loads(text, parse_int=_whole) if _LONG_NUMBER.search(text) else content
    except RecursionError:
        raise where.error(f"Nested more than {limits.NESTING} levels deep. Flatten it.") from None
    except orjson.JSONDecodeError as error:
        raise Where(where.file, where.line + error.lineno - 1).error(
            f"Not valid JSON at column {error.colno}: {error.msg}. "
            "A .json file holds one value, and a .jsonl file one whole object on each line."
        ) from None


def _whole(digits: str) -> int | Plain:
    """One past 64 bits, such as a SIM card's number, keeps its digits for a string field."""
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else Plain(digits)


def _json_lines(text: str, file: str) -> Iterator[tuple[Where, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            where = Where(file, number)
            yield where, _loads(line, where)


def _json(text: str, file: str, named: Named | None, spell: _Spelling) -> Iterator[tuple[Where, Any]]:
    content = _loads(text, Where(file))
    if named and isinstance(content, dict):
        for name, item in content.items():
            if isinstance(item, dict):
                given = set(map(spell.__getitem__, item))
                item |= {field: value for field, value in named(name).items() if field not in given}
    items = content.values() if isinstance(content, dict) else content if isinstance(content, list) else [content]
    for line, item in zip(_object_lines(text), items, strict=False):
        yield Where(file, line), item


def _object_lines(text: str) -> Iterator[int]:
    """The line on which each object inside the top-level value starts, and then the last line for ever."""
    depth, line, counted = 0, 1, 0
    for found in re.finditer(r'(?>(?:[^"{}\[\]]+|"(?>(?:[^"\\]+|\\.)*)")*)([{}\[\]])', text):
        depth += 1 if found[1] in "{[" else -1
        if depth == 2 and found[1] in "{[":
            line += text.count("\n", counted, found.end())
            counted = found.end()
            yield line
        elif depth == 0:
            break
    while True:
        yield line


def _objects(items: Iterable[tuple[Where, Any]], spell: _Spelling) -> Iterator[Record]:
    for where, item in items:
        if not isinstance(item, dict):
            raise where.error(f"A record must be an object of named values, but found {brief(item)}.")
        if too_deep(item):
            raise where.error(f"Nested more than {limits.NESTING} levels deep. Flatten it.")
        record = {spell[name]: value for name, value in item.items()}
        if len(record) < len(item):
            raise where.error(f"Two of {brief(list(item))} name the same column. Remove one.")
        yield where, record


def _find_header(text: str, file: str, spell: _Spelling) -> tuple[int, str]:
    """How many lines stand above the header, and the separator: those that show most of the known columns."""
    lines = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    known = {
        (above, separator): len({spell[cell] for cell in line.split(separator)} & spell.columns)
        for above, line in enumerate(lines)
        for separator in ",;\t|"
    }
    best = max(known, key=known.__getitem__)
    if not known[best]:
        raise Where(file).error(
            f"Found no header. The first row must name columns: {', '.join(sorted(spell.columns))}."
        )
    return best


def _csv(text: str, file: str, spell: _Spelling) -> Iterator[Record]:
    above, separator = _find_header(text, file, spell)
    csv.field_size_limit(max(csv.field_size_limit(), limits.VALUE_BYTES))
    lines = islice(io.StringIO(text), above, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    where = Where(file, above + 1)
    may_group = separator == ";" and not _DECIMAL_POINT.search(text)  # as where the comma is the decimal mark
    try:
        header = [spell[cell] for cell in next(reader)]
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise where.error(f"The column {repeated[0]!r} appears twice. Remove one.")
        where = Where(file, above + reader.line_num + 1)
        for cells in reader:
            if (record := _csv_record(header, cells, may_group, where)) and [
                spell.get(cell.strip()) for cell in cells
            ] != header:
                yield where, record
            where = Where(file, above + reader.line_num + 1)
    except csv.Error as error:
        raise where.error(f"Not valid CSV: {error}. Look for an unmatched quotation mark.") from None


def _csv_record(header: list[str], cells: list[str], may_group: bool, where: Where) -> dict[str, Any]:
    filled = [(index, cell.strip()) for index, cell in enumerate(cells) if cell.strip()]
    if filled and filled[0][0] == 0 and not header[0] and filled[0][1].isdecimal():  # pandas' index
        del filled[0]
    for index, cell in filled:
        if index >= len(header) or not header[index]:
            raise where.error(
                f"{brief(cell)} stands under no column name. Name the column, or quote a cell that holds the separator."
            )
    return {
        header[index]: (Ambiguous if may_group and _GROUPED.fullmatch(cell) else Plain)(cell) for index, cell in filled
    }
