"""Tool schemas that anyone may edit, at no cost to those who do not."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import orjson

_shared = lru_cache(1024)(orjson.loads)


def _after_copying(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(self: "ToolSchemas", *arguments: Any) -> Any:
        if self._json is not None:
            own, self._json = orjson.loads(self._json), None
            swaps = {id(each): copied for each, copied in zip(self._originals, own, strict=True)}
            self[:] = [swaps.get(id(each), each) for each in list.__iter__(self)]
        return method(self, *arguments)

    return wrapped


class ToolSchemas(list[dict[str, Any]]):
    """A list of OpenAI function schemas. It copies them when one is first taken out, since that costs more than a
    whole episode, and until then shares them."""

    __slots__ = ("_json", "_originals")

    def __init__(self, json: str) -> None:
        self._json: str | None = json
        self._originals = _shared(json)
        super().__init__(self._originals)

    def __reduce__(self) -> tuple[Any, ...]:
        untouched = self._json is not None and self == self._originals
        return (ToolSchemas, (self._json,)) if untouched else (list, (list(self),))

    __getitem__ = _after_copying(list.__getitem__)
    __iter__ = _after_copying(list.__iter__)
    __reversed__ = _after_copying(list.__reversed__)
    __add__ = _after_copying(list.__add__)
    __radd__ = _after_copying(lambda self, other: [*other, *self])
    copy = _after_copying(list.copy)
    pop = _after_copying(list.pop)
