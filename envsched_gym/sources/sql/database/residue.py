"""Keeping the residue of binary arithmetic out of the state, where later checks and conditions would trip on it."""

from envsched_gym.sources.sql.database.transaction import Transaction
from envsched_gym.spec.numbers import without_residue


def drop_residue(transaction: Transaction) -> None:
    """Store 100.10 - 99.95 as 0.15, in each `number` field that the transaction wrote."""
    tables = transaction.database.tables
    for (name, rowid), (before, after) in list(transaction.changes.items()):
        for index, column in tables[name].inexact if after else ():
            was, now = before and before[index], after and after[index]
            if isinstance(now, float) and now != was and not column.spec.unique and index not in tables[name].key:
                short = without_residue(now, abs(was) if isinstance(was, float) else 0.0)
                if short != now and short == float(f"{short:.14g}"):
                    transaction.first(f'UPDATE "{name}" SET "{column.name}" = ? WHERE _rowid_ = ?', (short, rowid))
