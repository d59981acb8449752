"""The facade: load declarations, then make environments, graphs and Gymnasium ids from them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import gymnasium

from envsched_gym.bundled import DEFAULT_SUITE, ENVIRONMENTS
from envsched_gym.chat.judge import Judge
from envsched_gym.chat.users import UserFunction
from envsched_gym.core import Environment, Task
from envsched_gym.errors import EnvSchedError, UnknownNameError, UsageError, suggest
from envsched_gym.graph import TaskGraph
from envsched_gym.ids import NAMESPACE
from envsched_gym.sources.loading import load
from envsched_gym.spec.files.discovery import Suite
from envsched_gym.spec.files.source import Faults

if TYPE_CHECKING:
    import networkx


class Registry:
    """Environments and their tasks. It never changes, so any number of envs, threads and schedulers may share it."""

    def __init__(
        self, environments: Iterable[Environment], scheduler_settings: Mapping[str, Any] | None = None
    ) -> None:
        self.environments: Mapping[str, Environment] = {each.name: each for each in environments}
        self.tasks: list[Task] = [task for each in self.environments.values() for task in each.tasks]
        self.scheduler_settings = dict(scheduler_settings or {})
        """A suite's defaults for `Scheduler`."""
        self._by_id = {task.id: task for task in self.tasks}

    @classmethod
    def load(cls, *paths: str | PathLike[str], judge: Judge | None = None, user: UserFunction | None = None) -> Self:
        """Load folders, env files, suites, task tables and bundled environments by name; or else the bundled suite.

        Every solution is replayed. A `SpecError` lists all the faults that were found.
        `user` plays the tasks that have a brief: a `SimulatedUser`, or a function that many threads may call at once.
        """
        registry, faults = cls.inspect(*paths, judge=judge, user=user)
        faults.raise_any()
        return registry

    @classmethod
    def inspect(
        cls, *paths: str | PathLike[str], judge: Judge | None = None, user: UserFunction | None = None
    ) -> tuple[Self, Faults]:
        """Like `load`, but gives the sound environments and the faults of the others."""
        environments, settings, suites, faults = load(map(Path, paths or [DEFAULT_SUITE]), judge, user=user)
        registry = cls(environments.values(), settings)
        for suite in () if faults else suites:
            registry._try_scheduler(suite, faults)
        return registry, faults

    def _try_scheduler(self, suite: Suite, faults: Faults) -> None:
        if settings := suite.scheduler_settings:
            from envsched_gym.scheduling import Scheduler

            try:
                Scheduler(self, **settings)
            except EnvSchedError as error:
                faults.add(suite.where / "scheduler", str(error))

    @classmethod
    def bundled(cls, name: str) -> Self:
        """One bundled environment with the default suite's splits, without loading the others."""
        loaded = load([DEFAULT_SUITE], only=name)
        loaded.faults.raise_any()
        return cls(loaded.environments.values()) if loaded.environments else cls.load(ENVIRONMENTS / f"{name}.yaml")

    def __repr__(self) -> str:
        return f"<Registry of {len(self.environments)} environments and {len(self.tasks)} tasks>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_train_graph"}

    def task(self, task_id: str) -> Task:
        if task_id not in self._by_id:
            raise UnknownNameError(f"There is no task {task_id!r}. {suggest(task_id, self._by_id)}")
        return self._by_id[task_id]

    def environment(self, name: str) -> Environment:
        if name not in self.environments:
            raise UnknownNameError(f"There is no environment {name!r}. {suggest(name, self.environments)}")
        return self.environments[name]

    def subset(self, names: Iterable[str]) -> Self:
        """A registry of just these environments."""
        environments = {name: self.environment(name) for name in names}
        weights = {
            name: weight for name, weight in self.scheduler_settings.get("weights", {}).items() if name in environments
        }
        settings = {key: value for key, value in self.scheduler_settings.items() if key != "weights"}
        return type(self)(environments.values(), settings | ({"weights": weights} if weights else {}))

    @property
    def reward_ranges(self) -> dict[str, tuple[float, float] | None]:
        return {name: each.reward_range for name, each in self.environments.items()}

    def make(self, name: str | None = None, **kwargs: Any) -> gymnasium.Env[Any, Any]:
        """An env that plays the tasks of one environment, or with no name any task."""
        from envsched_gym.envs import make_env

        return make_env(self, name, **kwargs)

    def register(self, namespace: str = NAMESPACE) -> list[str]:
        """Give each playable environment an id for `gym.make` and `gym.make_vec`. Refuses a clash."""
        from envsched_gym.envs import register

        return register(self, namespace)

    def graph(self) -> "networkx.MultiDiGraph[str]":
        """Every task, with edges to its nearest neighbours. They carry `relation` and `weight`."""
        return self.graph_of(self.tasks).to_networkx()

    def task_graph(self) -> TaskGraph:
        """The training tasks, as a scheduler takes them."""
        return self._train_graph

    @cached_property
    def _train_graph(self) -> TaskGraph:
        if not (tasks := [task for task in self.tasks if task.split == "train"]):
            raise UsageError(f"All {len(self.tasks)} tasks are held out, so none can be scheduled. Hold out fewer.")
        return self.graph_of(tasks)

    def graph_of(self, tasks: Iterable[Task]) -> TaskGraph:
        """A pool of just these tasks, for a scheduler."""
        by_env = groupby(tasks, key=lambda task: task.env)
        return TaskGraph.from_profiles([each for env, own in by_env for each in self.environments[env].profiles(own)])
