from typing import Annotated

import typer

from envsched_gym.cli.shared import AsJson, Paths, print_json, print_table


def command(
    paths: Paths = None,
    tasks: Annotated[bool, typer.Option("--tasks", help="List every task.")] = False,
    as_json: AsJson = False,
) -> None:
    """List environments, or their tasks."""
    from envsched_gym.registry import Registry

    registry = Registry.load(*paths or ())
    rows: list[dict[str, object]]
    if tasks:
        rows = [
            {"id": each.id, "split": each.split, "calls": len(each.solution), "prompt": each.prompt}
            for each in registry.tasks
        ]
    else:
        rows = [
            {
                "name": name,
                "templates": len({task.template for task in environment.tasks}),
                "tasks": len(environment.tasks),
                "held_out": sum(task.split == "test" for task in environment.tasks),
                "description": environment.description.strip(),
            }
            for name, environment in registry.environments.items()
        ]
    if as_json:
        print_json(rows)
    else:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
