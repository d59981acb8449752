from pathlib import Path
from typing import Annotated

import typer

from envsched_gym.cli.shared import AsJson, Paths, echo, print_json


def command(
    paths: Paths = None,
    out: Annotated[Path, typer.Option("--out", "--output", "-o", help="The file to write.")] = Path("graph.graphml"),
    as_json: AsJson = False,
) -> None:
    """Write the graph of similar tasks as GraphML."""
    from envsched_gym.graph import write_graphml
    from envsched_gym.registry import Registry

    graph = Registry.load(*paths or []).graph()
    write_graphml(graph, out)
    relations = [edge["relation"] for _, _, edge in graph.edges(data=True)]
    within, cross = relations.count("within_env"), relations.count("cross_env")
    if as_json:
        print_json({"file": str(out), "tasks": len(graph), "within_env": within, "cross_env": cross})
    else:
        echo(f"Wrote {out}: {len(graph):,} tasks, {within:,} within_env and {cross:,} cross_env edges.")
