"""One way for an episode to end well: the state that a solution leaves, and the reply that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from envsched_gym.scoring.effects import NetEffects
from envsched_gym.spec.files.source import Where
from envsched_gym.spec.models import TaskSpec
from envsched_gym.spec.tables import Changes, Table
from envsched_gym.spec.text import render, substitute


class Wanted(NamedTuple):
    """What the final reply must be, and contain."""

    answer: str | None
    mentions: list[str]

    @classmethod
    def of(cls, spec: TaskSpec, values: Mapping[str, Any], where: Where) -> "Wanted":
        def filled(text: str, at: Where) -> str:
            if substitute(text, values, at) is None or not (rendered := render(text, values, at).strip()):
                raise at.error(f"{text!r} is empty or NULL for some task. Leave such rows out of for_each.")
            return rendered

        answer = None if spec.answer is None else filled(spec.answer, where / "answer")
        return cls(answer, [filled(text, where / "mentions") for text in spec.mentions])

    @property
    def text(self) -> str:
        return self.answer or ", ".join(self.mentions)


@dataclass(slots=True)
class Expectation:
    changes: Changes | None
    """None if the state is for a Python verifier alone to judge."""
    wanted: Wanted
    row: dict[str, Any]
    results: dict[str, Any]
    """Those kept by `as`, if the reply may quote a generated key from them."""
    _reading: NetEffects | None = None

    def reading(self, tables: Mapping[str, Table]) -> NetEffects:
        self._reading = self._reading or NetEffects(self.changes or {}, tables)
        return self._reading

    def wanted_after(self, actual: NetEffects, tables: Mapping[str, Table], spec: TaskSpec, where: Where) -> Wanted:
        """With the keys that the agent's new rows got in place of those that the solution's got."""
        if not self.results:
            return self.wanted
        keys = self.reading(tables).keys_in(actual)
        by_field = {
            (field, old): new for (table, old), new in keys.items() for field in _fields_that_hold(table, tables)
        }
        by_text = {old: new for (_, old), new in keys.items() if isinstance(old, str)}

        def renumbered(value: Any, field: str = "") -> Any:
            if isinstance(value, dict):
                return {name: renumbered(item, name) for name, item in value.items()}
            if isinstance(value, list):
                return [renumbered(item, field) for item in value]
            return by_field.get((field, value), by_text.get(value, value))

        return Wanted.of(spec, self.row | renumbered(self.results), where)


def _fields_that_hold(table: str, tables: Mapping[str, Table]) -> list[str]:
    """The names under which a key of the table may stand in a result."""
    refs = [other.names[index] for other in tables.values() for index, target in other.refs.items() if target == table]
    return [*tables[table].key_names, *refs]
