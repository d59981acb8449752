import json
from collections import defaultdict

import networkx as nx
import pytest

import envsched_gym as eg
from tests.helpers import run_command

ENVS = ["library", "parcels", "garage"]


@pytest.fixture(scope="module")
def graph():
    return eg.Registry.load(*ENVS).graph()


def test_edges_carry_their_relation_and_weight(graph):
    assert isinstance(graph, nx.MultiDiGraph)
    assert {relation for *_, relation in graph.edges(data="relation")} == {"within_env", "cross_env"}
    for source, target, edge in graph.edges(data=True):
        same_env = graph.nodes[source]["env"] == graph.nodes[target]["env"]
        assert source != target and 0 < edge["weight"] <= 1
        assert same_env == (edge["relation"] == "within_env")


def test_a_tasks_closest_neighbour_comes_from_its_template(graph):
    templates = dict(graph.nodes(data="template"))
    closest = {task: next(iter(graph[task])) for task in graph}
    assert sum(templates[task] == templates[other] for task, other in closest.items()) > 0.9 * len(graph)


def test_tasks_of_one_template_do_not_all_share_the_same_cross_neighbours(graph):
    neighbor_sets = defaultdict(list)
    for task, template in graph.nodes(data="template"):
        edges = graph.edges(task, data="relation")
        neighbor_sets[template].append(frozenset(other for _, other, kind in edges if kind == "cross_env"))
    varied = [len(set(sets)) > 1 for sets in neighbor_sets.values() if len(sets) >= 4]
    assert len(varied) > 20 and all(varied)


def write_table(folder, names):
    rows = [{"env": "a<b>", "task": name, "prompt": "Add the numbers."} for name in names]
    (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))


def test_the_command_writes_graphml_that_reads_back(tmp_path, capsys, monkeypatch):
    write_table(tmp_path, ['"é"', "&amp;", "3"])
    out = tmp_path / "new" / "tasks.graphml"
    status, output = run_command(capsys, monkeypatch, "graph", tmp_path, "--out", out, "--json")
    assert (status, json.loads(output)) == (0, {"file": str(out), "tasks": 3, "within_env": 6, "cross_env": 0})
    written = nx.read_graphml(out)
    assert set(written) == {'a<b>/"é"', "a<b>/&amp;", "a<b>/3"}
    assert written.edges["a<b>/3", "a<b>/&amp;"] == {"relation": "within_env", "weight": pytest.approx(1, abs=0.01)}


def test_the_command_refuses_an_id_that_xml_cannot_hold(tmp_path, capsys, monkeypatch):
    write_table(tmp_path, ["a\x07b"])
    status, output = run_command(capsys, monkeypatch, "graph", tmp_path, "--out", tmp_path / "g.graphml")
    assert status == 1 and "control character" in output and not (tmp_path / "g.graphml").exists()
