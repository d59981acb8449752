import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from envsched_gym.cli.shared import Paths, echo


def command(
    name: Annotated[str, typer.Argument(help="An environment or its path, a template, or a task's id.")],
    paths: Paths = None,
    seed: Annotated[int | None, typer.Option(help="Chooses among the tasks that the name stands for.")] = None,
) -> None:
    """Serve one task's tools to an MCP client, over standard input and output."""
    import asyncio
    import random

    from envsched_gym.cli.browse import find_tasks
    from envsched_gym.integrations.mcp import TaskServer

    with redirect_stdout(sys.stderr):  # loading runs handlers, and what they print must stay out of the protocol
        registry, tasks = find_tasks(name, paths)
    task = random.Random(seed).choice([task for task in tasks if task.split == "train"] or tasks)
    server = TaskServer(registry, task.id)
    echo(f"Serving {task.id} over stdio.", err=True)
    asyncio.run(server.serve_stdio())
    if server.verdict is not None:
        echo(f"Reward {server.verdict.reward:g}. {server.verdict}", err=True)
