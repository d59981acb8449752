"""The SQL that creates a table and reaches its rows. Names are safe to quote: the format admits only plain ones."""

from collections.abc import Mapping

import apsw

from envsched_gym.spec.tables import Column, Table, encode

_STORAGE = {"integer": "INTEGER", "boolean": "INTEGER", "number": "REAL"}
_ENFORCED = ({"type": "string"}, {"type": "integer", "minimum": -(2**63), "maximum": 2**63 - 1})


def _bare_schema(column: Column) -> dict[str, object]:
    """Without the default, and without null, which NOT NULL sees to."""
    return {key: value for key, value in column.schema.items() if key != "default"} | {"type": column.type}


class TableSql:
    def __init__(self, table: Table, tables: Mapping[str, Table]) -> None:
        self._table = table
        name = f'"{table.name}"'
        columns = [f'"{column}"' for column in table.names]
        keys = [columns[index] for index in table.key] or ["_rowid_"]
        by_key = " AND ".join(f"{key} = ?" for key in keys)
        slots = ", ".join("?" * len(columns))

        self.count = f"SELECT count(*) FROM {name}"
        self.keys = f"SELECT {', '.join(keys)} FROM {name} ORDER BY _rowid_"
        self.select = f"SELECT {', '.join(keys)}, * FROM {name} WHERE {by_key}"
        self.insert = f"INSERT INTO {name} VALUES ({slots})"
        self.insert_returning_key = f"{self.insert} RETURNING {', '.join(keys)}"
        self.update = f"UPDATE {name} SET ({', '.join(columns)}) = ({slots}) WHERE {by_key}"
        self.delete = f"DELETE FROM {name} WHERE {by_key} RETURNING _rowid_"
        self.insert_rowid = f"INSERT INTO {name} (_rowid_, {', '.join(columns)}) VALUES (?, {slots})"
        self.replace_rowid = "REPLACE" + self.insert_rowid.removeprefix("INSERT")
        self.select_rowid = f"SELECT * FROM {name} WHERE _rowid_ = ?"
        self.delete_rowid = f"DELETE FROM {name} WHERE _rowid_ = ?"
        self.referrers = [
            (other.name, f'SELECT 1 FROM "{other.name}" WHERE "{other.names[index]}" = ?')
            for other in tables.values()
            for index, target in other.refs.items()
            if target == table.name
        ]
        """For each field that refers to this table: its table, and a query for a row that refers to a key."""
        self.unenforced = [at for at, column in enumerate(table.columns) if _bare_schema(column) not in _ENFORCED]
        """The positions of the columns whose schemas ask for more than SQLite's types do."""

    @property
    def create(self) -> str:
        table = self._table
        parts = [self._definition(column) for column in table.columns]
        if table.key:
            # Without AUTOINCREMENT, a new row could take the key of a deleted one, and pass for an update of it.
            counted = table.generated and table.columns[table.key[0]].type == "integer"
            keys = ", ".join(f'"{name}"' for name in table.key_names)
            parts.append(f"PRIMARY KEY ({keys}{' AUTOINCREMENT' * counted})")
        return f'CREATE TABLE "{table.name}" ({", ".join(parts)}) STRICT'

    def index(self, column: str) -> str:
        return f'CREATE INDEX IF NOT EXISTS "{self._table.name}.{column}" ON "{self._table.name}" ("{column}")'

    def _definition(self, column: Column) -> str:
        words = [f'"{column.name}"', _STORAGE.get(column.type, "TEXT")]
        if column.spec.unique:
            words.append("UNIQUE")
        if column.spec.generated and column.type == "string":
            words.append(f"NOT NULL ON CONFLICT REPLACE DEFAULT (fresh_key('{self._table.name}'))")
        elif not column.spec.optional:
            words.append("NOT NULL")
        if "default" in column.schema and not column.spec.generated:
            words.append(f"DEFAULT ({apsw.format_sql_value(encode(column.schema['default']))})")
        return " ".join(words)
