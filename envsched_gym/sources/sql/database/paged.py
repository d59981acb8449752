"""The database of the episodes that have changed too many rows to replay them at every call."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from weakref import WeakKeyDictionary

from envsched_gym.sources.sql.database.keys import Marks
from envsched_gym.sources.sql.database.pages import PAGE_BYTES, PageFile, Pages
from envsched_gym.sources.sql.database.shared import Database, Layer
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.spec.tables import Changes

_RECENT_SETUPS = 64


class PagedDatabase(Database):
    """A loaded database again, as a file of which any version can be shown. One connection serves them all."""

    def __init__(self, loaded: Database) -> None:
        image = loaded.image()
        self.file = PageFile(image)
        super().__init__(loaded.tables, self.file, loaded.keys.start)
        self.pages_read: dict[str, int] = {}
        """By the name of some work, how many pages it had to fetch when it last ran here."""
        self._size = len(image)
        self._after_setup = lru_cache(_RECENT_SETUPS)(self._written_out)

    def start(self, setup: Layer) -> Pages:
        """A new version, which shares the pages that the setup changed with the others that start from it."""
        pages = self._after_setup(setup)
        return Pages(pages.size, pages.own)

    def show(self, pages: Pages) -> None:
        """Turn to a version, between transactions."""
        if pages is not self.file.shown:
            self.connection.release_memory()  # the cache holds another version's pages
            self.file.shown = pages

    def write(self, pages: Pages, *layers: Changes) -> None:
        """Make the changes part of a version: all of them, or none if this raises."""
        file = self.file
        with PagedTransaction(self, pages, layers, writes=False, marks={}, work="<write>"):
            file.written = {}
            try:
                self.commit()
                pages.size = max(pages.size, max(file.written, default=0) + PAGE_BYTES)
                pages.own.update(file.written)
            except BaseException:
                file.shown = Pages(self._size)  # so that nothing in the cache is trusted
                raise

    def _written_out(self, setup: Layer) -> Pages:
        pages = Pages(self._size)
        self.write(pages, setup.changes)
        return pages


class PagedTransaction(Transaction):
    """On one version of the file."""

    __slots__ = ("_pages", "_work")
    database: PagedDatabase

    def __init__(
        self, database: PagedDatabase, pages: Pages, layers: Sequence[Changes], writes: bool, marks: Marks, work: str
    ) -> None:
        super().__init__(database, layers, writes, marks=marks)
        self._pages, self._work = pages, work

    def __exit__(self, *_: object) -> None:
        self.database.pages_read[self._work] = self.database.file.reads
        super().__exit__()

    def _begin(self) -> None:
        """Even a reader begins, since only the rollback lets go of every page."""
        self.database.show(self._pages)
        self.database.file.reads = 0
        self.database.begin(chain.from_iterable(layer.items() for layer in self._layers))


_paged: WeakKeyDictionary[Database, PagedDatabase] = WeakKeyDictionary()


def paged(loaded: Database) -> PagedDatabase:
    """Made when the first episode needs it."""
    return _paged.get(loaded) or _paged.setdefault(loaded, PagedDatabase(loaded))
