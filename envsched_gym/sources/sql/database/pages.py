"""A database file in memory, of which each long episode has a version that holds only the pages that it changed."""

from dataclasses import dataclass, field
from typing import Any, NoReturn

import apsw

from envsched_gym.errors import ToolError

PAGE_BYTES = 1024  # small, so that a changed row costs little to roll back and to keep


@dataclass(eq=False, slots=True)
class Pages:
    """One version of a file: its `own` pages, over `shared` ones that never change, over the image. Both by offset."""

    size: int
    shared: dict[int, bytes] = field(default_factory=dict)
    own: dict[int, bytes] = field(default_factory=dict)


class PageFile:
    """Meets APSW's `VFSFile`. It reads the version that is `shown`, and sets writes aside in `written`."""

    def __init__(self, image: bytes) -> None:
        self._image = image
        self.shown = Pages(len(image))
        self.written: dict[int, bytes] = {}
        self.reads = 0

    def xRead(self, amount: int, offset: int) -> bytes:
        if amount < PAGE_BYTES:  # a part of the header
            return self.xRead(PAGE_BYTES, 0)[offset : offset + amount]
        pages = self.shown
        self.reads += 1
        return pages.own.get(offset) or pages.shared.get(offset) or self._image[offset : offset + amount]

    def xWrite(self, data: bytes, offset: int) -> None:
        self.written[offset] = bytes(data)

    def xFileSize(self) -> int:
        return self.shown.size

    def _nothing(self, *_: object) -> bool:
        return False

    xClose = xSync = xTruncate = xFileControl = xDeviceCharacteristics = xSectorSize = _nothing


class _FileSystem(apsw.VFS):
    """Has only the files that are being opened, and no clock, which also stops an agent that passes "now" as a date."""

    def __init__(self) -> None:
        super().__init__(_VFS_NAME, "")
        self.opening: dict[str, PageFile] = {}

    def xOpen(self, name: Any, flags: Any) -> Any:
        if flags[0] & apsw.SQLITE_OPEN_MAIN_DB:
            return self.opening.pop(name.filename())
        return super().xOpen(name, flags)  # room for a large sort

    def xFullPathname(self, name: str) -> str:
        return name

    def xAccess(self, pathname: str, flags: int) -> bool:
        return False

    def xCurrentTimeInt64(self) -> NoReturn:
        raise ToolError("The clock is not available. Give a date such as 2025-03-17.")


_VFS_NAME = "envsched"
_VFS = _FileSystem()


def connect(file: PageFile | None) -> apsw.Connection:
    """To the file, which is written only by a commit, or else to a new database in SQLite's own memory."""
    name, pragmas = ":memory:", f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA locking_mode = EXCLUSIVE"
    if file is not None:
        _VFS.opening[str(id(file))] = file
        name = f"file:{id(file)}?nolock=1"
        pragmas = "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
        pragmas += "PRAGMA cache_size = 1000000; PRAGMA cache_spill = OFF"
    flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI
    connection = apsw.Connection(name, flags, _VFS_NAME, statementcachesize=512)
    connection.execute(pragmas).fetchall()
    return connection
