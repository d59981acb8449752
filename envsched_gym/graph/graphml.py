"""The graph as a file for other tools."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from envsched_gym.errors import UsageError

if TYPE_CHECKING:
    import networkx as nx

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graphml(graph: "nx.MultiDiGraph[str]", path: Path) -> None:
    """Write the result of `to_networkx`, which has no parallel edges."""
    import networkx as nx

    for task, node in graph.nodes(data=True):
        if _NOT_XML.search(task + node["template"]):
            raise UsageError(f"GraphML cannot hold the control character in the task {task!r}. Rename it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    nx.write_graphml(nx.DiGraph(graph), path)  # as a multigraph, every edge would get the id 0
