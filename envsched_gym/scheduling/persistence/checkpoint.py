"""The checkpoint format: a zip file of one JSON header and NumPy arrays. Nothing in it is ever executed."""

import base64
import io
import json
import os
import sys
import time
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np

from envsched_gym.errors import EnvSchedError
from envsched_gym.scheduling.state.saved_arrays import Array

if sys.platform != "win32":
    import fcntl

FORMAT = "envsched-checkpoint"
VERSION = 1
ABANDONED_AFTER_SECONDS = 600
_DAMAGE = (zipfile.BadZipFile, ArithmeticError, EOFError, LookupError, RuntimeError, TypeError, ValueError)


class CheckpointError(EnvSchedError, ValueError):
    """A checkpoint is damaged, is no checkpoint at all, or comes from a newer version of this package."""


class Checkpoint(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, Array]

    def part(self, prefix: str) -> dict[str, Array]:
        """The arrays of one owner, by their own names."""
        start = f"{prefix}/"
        return {key.removeprefix(start): each for key, each in self.arrays.items() if key.startswith(start)}

    def save(self, path: Path) -> None:
        with replacing(path) as file:
            self._write(file)

    def to_dict(self) -> dict[str, Any]:
        """Plain strings and numbers, which pass through JSON and `torch.load(weights_only=True)` alike."""
        self._write(buffer := io.BytesIO())
        return {"format": FORMAT, "version": VERSION, "data": base64.b64encode(buffer.getbuffer()).decode()}

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file, _explaining(str(path)):
            return cls._read(file, str(path))

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        with _explaining("The state dict"):
            _check_version(state, "The state dict")
            return cls._read(io.BytesIO(base64.b64decode(state["data"])), "The state dict")

    def _write(self, file: IO[bytes]) -> None:
        header = {"format": FORMAT, "version": VERSION, "arrays": list(self.arrays)} | self.header
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo("header.json"), json.dumps(header, default=np.generic.item))
            for name, array in self.arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    @classmethod
    def _read(cls, file: IO[bytes], origin: str) -> Self:
        with zipfile.ZipFile(file) as archive:
            header = json.loads(archive.read("header.json"))
            _check_version(header, origin)
            # A member is read whole, so its checksum is verified before NumPy parses any of it.
            members = ((name, io.BytesIO(archive.read(f"{name}.npy"))) for name in header["arrays"])
            return cls(header, {name: np.load(member, allow_pickle=False) for name, member in members})


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A new file that takes the place of `path` once it is whole and on disk, or else never."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.partial")
    try:
        with ExitStack() as until_renamed:
            with partial.open("xb") as file:
                if sys.platform != "win32":
                    until_renamed.callback(os.close, lock := os.dup(file.fileno()))
                    with suppress(OSError):  # not every file system has locks
                        fcntl.flock(lock, fcntl.LOCK_EX)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _remove_abandoned(folder: Path) -> None:
    """A killed process leaves its partial file behind. A living one holds a lock on its own, from its first byte."""
    for partial in folder.glob(f".*.{'[0-9a-f]' * 12}.partial"):
        with suppress(OSError):
            if time.time() - (status := partial.stat()).st_mtime > ABANDONED_AFTER_SECONDS:
                partial.unlink()
            elif sys.platform != "win32" and status.st_size:
                with partial.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    partial.unlink()


def _check_version(header: Mapping[str, Any], origin: str) -> None:
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] > VERSION:
        raise CheckpointError(
            f"{origin} has format version {header['version']}, which is newer than the version {VERSION} "
            "that this envsched_gym reads. Upgrade envsched_gym to load it."
        )


@contextmanager
def _explaining(origin: str) -> Iterator[None]:
    try:
        yield
    except CheckpointError:
        raise
    except (*_DAMAGE, OSError) as error:
        raise CheckpointError(
            f"{origin} is damaged, or is not a scheduler checkpoint ({error}). It was left as it is. "
            "Load an earlier checkpoint, or rebuild the history with Scheduler.from_log."
        ) from error
