"""How alike tasks are, within an environment and across environments."""

from envsched_gym.graph.features import TaskProfile
from envsched_gym.graph.graphml import write_graphml
from envsched_gym.graph.nearest import Nearest
from envsched_gym.graph.space import Space
from envsched_gym.graph.task_graph import Relation, TaskGraph

__all__ = ["Nearest", "Relation", "Space", "TaskGraph", "TaskProfile", "write_graphml"]
