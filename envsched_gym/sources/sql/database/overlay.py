"""One episode's rows, as their difference from the shared ones."""

from collections.abc import Container
from typing import Any

from envsched_gym.sources.sql.database.keys import Marks
from envsched_gym.sources.sql.database.paged import PagedTransaction, paged
from envsched_gym.sources.sql.database.pages import Pages
from envsched_gym.sources.sql.database.shared import Database, Layer, absorb
from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.spec.tables import Changes

_MOST_REPLAYED = 20  # rows; about here a replay costs as much as a turn to another version of the file
_PAGES_PER_REPLAY = 3  # that can be fetched in the time that one row is replayed


class Overlay:
    """A few rows are replayed on the shared database in each transaction. More are written, once, to pages of its own.

    The rows are the state and the pages only follow them, so a pickle holds no page.
    """

    __slots__ = ("_database", "_lent", "_marks", "_net", "_pages", "_setup")

    def __init__(self, database: Database, setup: Layer, since: Layer | None = None) -> None:
        """`since` is the `layer` of an overlay to go on from."""
        self._database, self._setup, self._marks = database, setup, setup.marks
        self._net: Changes = {}
        self._lent = False  # whether `_net` is held elsewhere, and must be copied before it changes
        self._pages = paged(database).start(setup) if len(setup.changes) > _MOST_REPLAYED else None
        if since is not None:
            self.add(since.changes, since.marks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Overlay, (self._database, self._setup, self.layer)

    @property
    def layer(self) -> Layer:
        """The net effect of all that was added. Later additions leave it as it is."""
        self._lent = True
        return Layer(self._net, self._marks)

    def copy(self) -> "Overlay":
        twin = object.__new__(Overlay)
        twin._database, twin._setup, twin._marks, twin._net = self._database, self._setup, self._marks, self._net
        twin._pages = self._pages and Pages(self._pages.size, self._pages.shared, dict(self._pages.own))
        twin._lent = self._lent = True
        return twin

    def transaction(self, work: str, writes: bool, reaches: Container[str] | None = None) -> Transaction:
        """`work` names what is to be done. If that scans a large table, a replay may cost less than its pages do."""
        if self._pages is not None:
            database, rows = paged(self._database), len(self._setup.changes) + len(self._net)
            if database.pages_read.get(work, 0) <= rows * _PAGES_PER_REPLAY:
                return PagedTransaction(database, self._pages, (), writes, self._marks, work)
        return Transaction(self._database, (self._setup.changes, self._net), writes, reaches, marks=self._marks)

    def add(self, changes: Changes, marks: Marks) -> None:
        """Keep what a transaction did. If the state grows too large, raise `ToolError` and keep nothing."""
        if self._pages is not None:
            paged(self._database).write(self._pages, changes)
        elif len(self._setup.changes) + len(self._net) + len(changes) > _MOST_REPLAYED:
            database = paged(self._database)
            pages = database.start(self._setup)
            database.write(pages, self._net, changes)
            self._pages = pages
        if self._lent:
            self._net, self._lent = dict(self._net), False
        absorb(self._net, changes)
        self._marks = marks
