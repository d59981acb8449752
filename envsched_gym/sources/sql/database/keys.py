"""Generated keys, none of which is used twice in an episode.

A new row with the key of a deleted one would pass for an update of it, and the order of calls would change the reward.
"""

import re
from collections.abc import Mapping

from envsched_gym.spec.tables import Row, Table

Marks = Mapping[str, int]
"""By table, a number that new keys must exceed. Never altered, so that it can be shared."""

_NUMBER = re.compile(r"[0-9]{1,100}")


class Keys:
    """Follows the `marks` of one transaction at a time.

    A string key is its table's name and the number after the mark. An integer key comes from SQLite's
    AUTOINCREMENT, which knows the starting rows and the replayed ones, so only removed keys need a mark.
    """

    def __init__(self, tables: Mapping[str, Table], start: Marks) -> None:
        self.columns = {name: table.key[0] for name, table in tables.items() if table.generated}
        """The position of each generated key, by table."""
        self.integers = {name for name, at in self.columns.items() if tables[name].columns[at].type == "integer"}
        self.start = self.marks = start
        """`start` is what the starting rows left."""

    def fresh(self, table: str) -> str:
        return f"{table}-{self.marks.get(table, 0) + 1}"

    def note(self, table: str, before: Row | None, after: Row | None) -> None:
        """Take account of a change to a row of a table with a generated key."""
        at, mark = self.columns[table], self.marks.get(table, 0)
        old, new = before and before[at], after and after[at]
        if old == new:
            return
        if isinstance(old, int) and old > mark:
            self.marks = {**self.marks, table: old}
        elif isinstance(new, str):
            number = _NUMBER.fullmatch(new, len(table) + 1) if new.startswith(f"{table}-") else None
            self.marks = {**self.marks, table: max(mark + 1, int(number[0]) if number else 0)}
