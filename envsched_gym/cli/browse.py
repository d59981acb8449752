"""Finding and describing what `show` and `play` are asked for."""

from pathlib import Path
from typing import Any

from envsched_gym.bundled import ENVIRONMENTS
from envsched_gym.core import Task
from envsched_gym.errors import UnknownNameError, suggest
from envsched_gym.registry import Registry
from envsched_gym.spec.values import as_json


def find_tasks(name: str, paths: list[Path] | None) -> tuple[Registry, list[Task]]:
    """The tasks that a name stands for: a task, a template, an environment, or the path of one."""
    if not paths and Path(name).exists():
        registry = Registry.load(name)
        return registry, registry.tasks
    bundled = name.partition("/")[0]
    is_bundled = not paths and (ENVIRONMENTS / f"{bundled}.yaml").exists()
    registry = Registry.bundled(bundled) if is_bundled else Registry.load(*paths or ())
    if tasks := [task for task in registry.tasks if name in (task.id, task.template, task.env)]:
        return registry, tasks
    known = dict.fromkeys(getattr(task, part) for part in ("env", "template", "id") for task in registry.tasks)
    hint = "" if paths else " For one of your own, give its path after the name."
    raise UnknownNameError(f"There is no environment, template or task {name!r}. {suggest(name, known)}{hint}")


def describe_tool(schema: dict[str, Any]) -> str:
    function = schema["function"]
    required = function["parameters"].get("required", ())
    params = [
        f"{name}{'' if name in required else '?'}: {_kind(inner)}"
        for name, inner in function["parameters"]["properties"].items()
    ]
    return f"{function['name']}({', '.join(params)})\n    {function['description'].strip()}"


def _kind(schema: Any) -> str:
    if isinstance(schema, dict) and "enum" in schema:
        return " | ".join(map(as_json, schema["enum"]))
    return str(schema.get("format") or schema.get("type", "any")) if isinstance(schema, dict) else "any"
