"""Gymnasium ids for a registry's environments."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from envsched_gym.bundled import ENVIRONMENTS
from envsched_gym.core import Environment
from envsched_gym.envs.factory import EntryPoint, playable
from envsched_gym.envs.vector.make import make_vec
from envsched_gym.errors import UsageError
from envsched_gym.ids import NAMESPACE, gym_id

if TYPE_CHECKING:
    from envsched_gym.registry import Registry


def register(registry: "Registry", namespace: str = NAMESPACE) -> list[str]:
    """Give each playable environment the id `namespace/name-v0`, and return the ids.

    If any id belongs to another environment, none is registered. An id from the same file is replaced.
    """
    ids = {name: gym_id(name, namespace) for name in playable(registry)}
    for name, env_id in ids.items():
        if env_id in gym.registry and not _same_file(gym.registry[env_id], registry.environments[name]):
            raise UsageError(
                f"The Gymnasium id {env_id!r} is already registered for another environment. "
                f"Rename {name!r}, or choose a namespace, as in registry.register(namespace='mine')."
            )
    for name, env_id in ids.items():
        gym.registry.pop(env_id, None)
        vector = partial(make_vec, registry.subset([name]))
        gym.register(env_id, entry_point=EntryPoint(registry, name), vector_entry_point=vector)
    return list(ids.values())


def _same_file(spec: EnvSpec, environment: Environment) -> bool:
    path = Path(environment.where.file).resolve()
    if isinstance(spec.entry_point, EntryPoint):
        return Path(spec.entry_point.registry.environments[environment.name].where.file).resolve() == path
    return spec.namespace == NAMESPACE and path.is_relative_to(ENVIRONMENTS)
