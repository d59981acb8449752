"""Places in files, so that every fault can name its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from envsched_gym.errors import Fault, SpecError


class Map(dict[str, Any]):
    """A YAML mapping that knows the line of each key."""

    lines: dict[str, int]


class Seq(list[Any]):
    """A YAML sequence that knows the line of each item."""

    lines: dict[int, int]


class Where(NamedTuple):
    """A place in a file. `where / "tools" / "lend"` goes deeper, and stays put if there is no such key."""

    file: str
    line: int = 1
    node: Any = None

    def __truediv__(self, key: str | int) -> "Where":
        line = getattr(self.node, "lines", {}).get(key)
        return self if line is None else Where(self.file, line, self.node[key])

    def error(self, message: str) -> SpecError:
        return SpecError(Fault(self.file, self.line, message))

    def warning(self, message: str) -> Fault:
        return Fault(self.file, self.line, message, "warning")


class Faults(list[Fault]):
    """Gathers faults, so that an author sees all of them at once."""

    def add(self, where: Where, message: str) -> None:
        self.extend(where.error(message).faults)

    @contextmanager
    def gather(self) -> Iterator[None]:
        """Note a `SpecError` from the block, and go on after it."""
        try:
            yield
        except SpecError as error:
            self.extend(error.faults)

    def in_order(self) -> list[Fault]:
        return sorted(dict.fromkeys(self), key=lambda fault: (fault.file, fault.line))

    def raise_any(self) -> None:
        if self:
            raise SpecError(*self.in_order())


def read_text(path: Path, limit: int) -> str:
    where = Where(str(path))
    if (size := path.stat().st_size) > limit:
        raise where.error(f"The file has {size:,} bytes, and the limit is {limit:,}. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Where(str(path), line).error("The file is not UTF-8 text. Save it as UTF-8.") from None


def brief(value: object) -> str:
    """A value as it is quoted in a message."""
    text = repr(value)
    return text if len(text) <= 120 else f"{text[:117]}..."
