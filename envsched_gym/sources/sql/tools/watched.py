"""Dicts and lists that tell when they change, so that rows need not be compared to find the edited ones."""

import sys
from collections.abc import Callable
from typing import Any

Listener = Callable[[], object]

_SCALARS = (str, int, float, type(None))


def _telling(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(self: "_Dict | _List", /, *arguments: Any, **keywords: Any) -> Any:
        if listener := getattr(self, "listener", None):  # type(row)(...) has none
            listener()
        return method(self, *arguments, **keywords)

    return wrapped


class _Dict(dict[Any, Any]):
    __slots__ = ("listener",)
    listener: Listener

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class _List(list[Any]):
    __slots__ = ("listener",)
    listener: Listener

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


for _name in ("__setitem__", "__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update"):
    setattr(_Dict, _name, _telling(getattr(dict, _name)))
for _name in (
    *("__setitem__", "__delitem__", "__iadd__", "__imul__"),
    *("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"),
):
    setattr(_List, _name, _telling(getattr(list, _name)))


def _references(holder: Any, key: Any) -> int:
    return sys.getrefcount(holder[key])


_HELD_ONCE = _references([[]], 0)


def watch(holder: Any, key: Any, listener: Listener) -> bool:
    """Swap `holder[key]` and all that is in it for equals that call `listener` before they change.

    A dict or list that anyone else holds is left as it is, since their edits would go astray. The answer is False
    if there is any such.
    """
    if isinstance(holder[key], _SCALARS):
        return True
    if getattr(holder[key], "listener", None) is not listener:
        if type(holder[key]) not in (dict, list, _Dict, _List) or _references(holder, key) > _HELD_ONCE:
            return False
        watched = _Dict(holder[key]) if isinstance(holder[key], dict) else _List(holder[key])
        watched.listener = listener
        base: Any = dict if isinstance(holder, dict) else list
        base.__setitem__(holder, key, watched)
    value = holder[key]
    return all(watch(value, inner, listener) for inner in (value if isinstance(value, dict) else range(len(value))))
