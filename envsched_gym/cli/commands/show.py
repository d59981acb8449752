from collections import Counter
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from envsched_gym.cli.shared import AsJson, Paths, echo, print_json

if TYPE_CHECKING:
    from envsched_gym.core import Environment, Task


def command(
    name: Annotated[str, typer.Argument(help="An environment or its path, a template, or a task's id.")],
    paths: Paths = None,
    as_json: AsJson = False,
) -> None:
    """Show an environment's tools and templates, or a task with its solution played out."""
    from envsched_gym.cli.browse import find_tasks

    registry, tasks = find_tasks(name, paths)
    if name in (tasks[0].id, tasks[0].template):
        _show_task(registry.environments[tasks[0].env], tasks[0], as_json)
    else:
        for env in dict.fromkeys(task.env for task in tasks):
            _show_environment(registry.environments[env], as_json)


def _show_environment(environment: "Environment", as_json: bool) -> None:
    from envsched_gym.cli.browse import describe_tool

    templates = Counter(task.template for task in environment.tasks)
    instructions, tools = environment.instructions, environment.tools
    if as_json:
        about = {"name": environment.name, "description": environment.description}
        print_json({**about, "instructions": instructions, "tools": tools, "templates": templates})
        return
    examples = {task.template: task for task in reversed(environment.tasks)}
    echo(f"{environment.name}: {environment.description.strip()}\n\n{instructions}\n\nTools")
    for schema in tools:
        echo(f"  {describe_tool(schema)}")
    echo("\nTemplates")
    for template, count in templates.items():
        echo(f"  {template} ({count})\n    {_request(environment, examples[template])}")


def _request(environment: "Environment", task: "Task") -> str:
    return f"The simulated user's brief: {environment.brief(task)}" if task.simulated else task.prompt


def _show_task(environment: "Environment", task: "Task", as_json: bool) -> None:
    from envsched_gym.spec.values import as_json as to_json

    results = [result.text for result in environment.replay(task)] or [""] * len(task.solution)
    if as_json:
        brief = {"user": environment.brief(task)} if task.simulated else {}
        print_json({**asdict(task), **brief, "prompts": environment.prompts(task), "results": results})
        return
    echo(f"{task.id}  ({task.split})  {task.topology}\n\n{_request(environment, task)}\n")
    following = iter(results)
    cues = iter(environment.prompts(task)[1:])
    for action in task.actions or [*task.solution, "(any)"]:
        if isinstance(action, str):
            echo(f"\nReply: {action}" + "".join(f"\n\n{cue}\n" for cue in islice(cues, 1)))
        else:
            echo(f"> {action['name']} {to_json(action['arguments'])}\n  {next(following)}")
