"""The only door to an author's Python: `module:function`."""

import hashlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from envsched_gym.errors import SpecError, suggest
from envsched_gym.spec.files.source import Where


class Function:
    """A function from the env file's folder, or else from an installed module. It pickles by name."""

    def __init__(self, reference: str, where: Where) -> None:
        self.reference = reference
        self.where = Where(str(Path(where.file).absolute()), where.line)
        module, colon, name = reference.partition(":")
        if not (module and colon and name):
            raise where.error(f"{reference!r} should have the form module:function.")
        try:
            loaded = _import(module.removesuffix(".py"), Path(self.where.file).parent)
        except Exception as error:
            raise where.error(f"Cannot import {module!r}: {type(error).__name__}: {error}") from error
        if not callable(call := getattr(loaded, name, None)):
            functions = [key for key, value in vars(loaded).items() if callable(value)]
            raise where.error(f"{module} has no function {name!r}. {suggest(name, functions)}")
        self.call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self.reference, self.where)

    @cached_property
    def parameters(self) -> frozenset[str]:
        return frozenset(inspect.signature(self.call).parameters)

    def require_signature(self, *positional: str, keywords: Iterable[str] = ()) -> None:
        try:
            inspect.signature(self.call).bind(*positional, **dict.fromkeys(keywords))
        except TypeError as error:
            wanted = ", ".join([*positional, *keywords])
            raise self.where.error(f"{self.reference} must take ({wanted}): {error}.") from None

    def blame(self, error: Exception) -> SpecError:
        """An exception from the function as its author's mistake, at the deepest line of its own file."""
        file = getattr(getattr(self.call, "__code__", None), "co_filename", None)
        lines = [frame.lineno or 1 for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        where = Where(str(file), lines[-1]) if lines else self.where
        return where.error(
            f"{self.reference} (declared at {self.where.file}:{self.where.line}) raised "
            f"{type(error).__name__}: {error}. To refuse a call, raise eg.ToolError."
        )


def _import(module: str, folder: Path) -> ModuleType:
    top = folder / module.partition(".")[0]
    local = next((path for path in (top.with_suffix(".py"), top) if path.exists()), None)
    if local is None:
        return importlib.import_module(module)
    # The folder becomes a package with a name of its own, so that two environments can each have a `tools.py`.
    package = "_envsched_" + hashlib.sha256(f"{folder}{local.stat().st_mtime_ns}".encode()).hexdigest()[:16]
    if package not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
        importlib.invalidate_caches()
    return importlib.import_module(f"{package}.{module}")
