"""The pool of tasks, and its two relations."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from envsched_gym.checks import Whole, checked
from envsched_gym.errors import UsageError, suggest
from envsched_gym.graph.features import CROSS_VIEWS, WITHIN_VIEWS, TaskProfile, embed, numbered
from envsched_gym.graph.nearest import nearest_of_all
from envsched_gym.graph.space import Space
from envsched_gym.graph.twins import spread_neighbors
from envsched_gym.graph.vectors import Ints, Reals, read_vectors, split_by

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

Relation = Literal["within_env", "cross_env"]
RELATIONS: tuple[Relation, ...] = ("within_env", "cross_env")
LARGE_POOL = 20_000
"""Larger pools get shorter feature vectors, as a scheduling step takes time in proportion to their length."""


class TaskGraph:
    """Tasks, their environments, and a feature vector per task for each relation.

    `within_env` links tasks of one environment that ask for similar things. `cross_env` links tasks of
    different environments that have a similar shape. Build one with `from_profiles` or `from_vectors`.
    A task's number is its position in `ids`.
    """

    def __init__(
        self,
        ids: list[str],
        envs: Iterable[str],
        templates: Iterable[str],
        features: dict[Relation, Callable[[], Reals]],
        prompts: list[str] | None = None,
        parts: Iterable[tuple[str, str]] = (),
    ) -> None:
        if not ids:
            raise UsageError("The pool has no tasks. Add one, or hold out fewer.")
        if len(set(ids)) < len(ids):
            task, count = Counter(ids).most_common(1)[0]
            raise UsageError(f"The task id {task!r} is used {count} times. Give each task its own id.")
        self.ids = ids
        self.env_names, self.env_index = numbered(envs)
        self.template_names, self.template_index = numbered(templates)
        self.prompts = prompts
        self._is_declared = prompts is not None
        self._features = features
        self._parts = list(parts)  # each chain, with each of its parts
        self._spaces: dict[Relation, Space] = {}
        self._neighbors: dict[tuple[Relation, int], tuple[Ints, Reals]] = {}

    @classmethod
    def from_profiles(cls, profiles: Iterable[TaskProfile]) -> Self:
        """Derive both relations from declarations. Features are computed when they are first needed."""
        pool = list(profiles)
        is_large, known = len(pool) > LARGE_POOL, {task.id for task in pool}
        return cls(
            [task.id for task in pool],
            (task.env for task in pool),
            (task.template or task.id for task in pool),
            {
                "within_env": partial(embed, pool, WITHIN_VIEWS, 256 if is_large else 512),
                "cross_env": partial(embed, pool, CROSS_VIEWS, 128 if is_large else 512),
            },
            [task.prompt for task in pool],
            ((task.id, part) for task in pool for part in task.parts if part in known),
        )

    @classmethod
    def from_vectors(
        cls,
        ids: Iterable[str],
        envs: Iterable[str],
        within: ArrayLike,
        cross: ArrayLike,
        templates: Iterable[str] | None = None,
    ) -> Self:
        """Use your own embeddings, one row per task. Similarity is their cosine; a negative one counts as 0.

        A row of zeros is similar to nothing. Without `templates`, each task is its own template.
        """
        names = _labels("ids", ids)
        return cls(
            names,
            _labels("envs", envs, names),
            names if templates is None else _labels("templates", templates, names),
            {
                "within_env": partial(np.asarray, read_vectors("within", within, names)),
                "cross_env": partial(np.asarray, read_vectors("cross", cross, names)),
            },
        )

    def __repr__(self) -> str:
        return f"TaskGraph({len(self.ids)} tasks in {len(self.env_names)} environments)"

    @cached_property
    def env_members(self) -> list[Ints]:
        """The task numbers of each environment, ascending."""
        return split_by(self.env_index)

    def space(self, relation: Relation) -> Space:
        """A relation's vectors and rules, for strategies that compare tasks themselves."""
        if relation not in RELATIONS:
            raise UsageError(f"There is no relation {relation!r}. {suggest(relation, RELATIONS)}")
        if relation not in self._spaces:
            among: Literal["same", "other"] = "same" if relation == "within_env" else "other"
            links = self._links() if self._parts and among == "same" else None
            self._spaces[relation] = Space(self._features[relation](), among, self.env_index, self._hashes, links)
        return self._spaces[relation]

    def neighbors(self, relation: Relation, k: int) -> tuple[Ints, Reals]:
        """Each task's `k` most similar tasks, best first: N×k numbers, padded with -1, and similarities.

        Exact among up to 10,000 candidates. In a graph from profiles, tasks of one environment and topology
        share two `cross_env` places, so that one template cannot fill them all. The arrays are read-only.
        """
        checked("The number of neighbours", k, Whole)
        if (relation, k) not in self._neighbors:
            search = spread_neighbors if relation == "cross_env" and self._is_declared else nearest_of_all
            self._neighbors[relation, k] = search(self.space(relation), k)
            for array in self._neighbors[relation, k]:
                array.flags.writeable = False
        return self._neighbors[relation, k]

    def to_networkx(self, within: int = 6, cross: int = 12) -> "nx.MultiDiGraph[str]":
        """Edges lead from each task to its neighbours of each relation, and carry `relation` and `weight`.

        Tasks with nothing in common get no edge. Nodes carry `env` and `template`.
        A chain and each of its parts are always joined in both directions.
        """
        import networkx as nx

        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        for task, env, template in zip(self.ids, self.env_index, self.template_index, strict=True):
            graph.add_node(task, env=self.env_names[env], template=self.template_names[template])
        ids = np.array(self.ids, object)
        for relation, k in zip(RELATIONS, (within, cross), strict=True):
            neighbors, weights = self.neighbors(relation, k)
            linked = weights > 0
            edges = ids[linked.nonzero()[0]], ids[neighbors[linked]], weights[linked].tolist()
            for source, target, weight in zip(*edges, strict=True):
                graph.add_edge(source, target, relation=relation, weight=weight)
        for pair in self._parts:
            for source, target in pair, pair[::-1]:
                if not graph.has_edge(source, target):
                    graph.add_edge(source, target, relation="within_env", weight=1.0)
        return graph

    def _links(self) -> "csr_array":
        from scipy.sparse import csr_array

        number = {task: index for index, task in enumerate(self.ids)}
        chains, parts = np.array([[number[task] for task in pair] for pair in self._parts]).T
        return csr_array((np.ones(len(chains), bool), (chains, parts)), shape=(len(number), len(number)))

    @cached_property
    def _hashes(self) -> NDArray[np.uint32]:
        checksums = (zlib.crc32(task.encode(errors="replace")) for task in self.ids)
        mixed = np.fromiter(checksums, np.uint32) * np.uint32(0x9E3779B1)  # similar ids have related checksums
        return ((mixed ^ mixed >> 15) | 1).astype(np.uint32)


def _labels(name: str, given: Iterable[object], ids: Sequence[str] | None = None) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise UsageError(f"{name} must be a list with one name per task, not {given!r:.80}.")
    labels = list(map(str, given))
    if ids is not None and len(labels) != len(ids):
        raise UsageError(f"There are {len(ids)} ids but {len(labels)} {name}. Give one for each task.")
    return labels
