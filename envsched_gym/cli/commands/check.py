from dataclasses import asdict
from typing import Annotated

import typer

from envsched_gym.cli.shared import AsJson, Paths, counted, harmless, print_json


def command(
    paths: Paths = None,
    strict: Annotated[bool, typer.Option(help="Also fail on warnings.")] = False,
    as_json: AsJson = False,
) -> None:
    """Report every fault and doubt in declarations, with file and line."""
    from envsched_gym.registry import Registry

    registry, faults = Registry.inspect(*paths or ())
    environments = registry.environments
    for environment in environments.values():
        with faults.gather():
            faults += environment.warnings()
    found = faults.in_order()
    errors = sum(fault.severity == "error" for fault in found)
    tasks = len(registry.tasks)
    counts = {
        "environments": len(environments),
        "tasks": tasks,
        "errors": errors,
        "warnings": len(found) - errors,
    }
    if as_json:
        print_json({**counts, "faults": [asdict(fault) for fault in found]})
    else:
        for fault in found:
            severity = typer.style(fault.severity, fg="red" if fault.severity == "error" else "yellow")
            typer.echo(f"{harmless(fault.file)}:{fault.line}: {severity}: {harmless(fault.message)}")
        typer.echo(", ".join(counted(count, noun) for noun, count in counts.items()))
    if errors or (strict and found):
        raise typer.Exit(1)
