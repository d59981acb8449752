"""From a registry to single envs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from envsched_gym.chat.format import ChatFormat
from envsched_gym.envs.catalog import Catalog, require_chats
from envsched_gym.envs.chat_env import ChatEnv
from envsched_gym.envs.level_env import LevelEnv, Levels, Wrap, wrapped
from envsched_gym.errors import UsageError
from envsched_gym.ids import gym_id

if TYPE_CHECKING:
    from envsched_gym.registry import Registry


class EnvFactory:
    """Makes any number of like envs, which play the named environments. It can be sent to a worker."""

    def __init__(
        self,
        registry: "Registry",
        names: Collection[str],
        wrappers: Sequence[Wrap] = (),
        render_mode: str | None = None,
        chat_format: ChatFormat | None = None,
    ) -> None:
        self.catalog = _catalog(registry, names)
        self._wrappers, self._format = wrappers, chat_format
        self._levels = None
        if chat_format is not None:
            if not isinstance(chat_format, ChatFormat):
                raise UsageError(
                    f"chat_format must be an eg.ChatFormat(tokenizer), not a {type(chat_format).__name__}."
                )
            require_chats(registry, self.catalog.tasks, chat_format)
        if next(iter(self.catalog.environments.values())).interface == "gymnasium":
            self._levels = Levels(self.catalog, wrappers, render_mode)
        elif render_mode is not None:
            raise UsageError(f"A declared environment is text, and has no render_mode {render_mode!r}.")

    def __call__(self) -> gym.Env[Any, Any]:
        return LevelEnv(self._levels) if self._levels else wrapped(ChatEnv(self.catalog, self._format), self._wrappers)


@dataclass(frozen=True)
class EntryPoint:
    """Makes an env for a Gymnasium spec. Unlike a closure, it can be pickled."""

    registry: "Registry"
    name: str | None

    def __call__(self, **options: Any) -> gym.Env[Any, Any]:
        names = playable(self.registry) if self.name is None else [self.name]
        return EnvFactory(self.registry, names, **options)()


def make_env(
    registry: "Registry",
    name: str | None = None,
    *,
    wrappers: Sequence[Wrap] = (),
    render_mode: str | None = None,
    chat_format: ChatFormat | None = None,
) -> gym.Env[Any, Any]:
    """An env that plays the named environment, or with no name any playable task of the registry."""
    entry_point = EntryPoint(registry, name)
    options: dict[str, Any] = {"wrappers": wrappers, "render_mode": render_mode, "chat_format": chat_format}
    env = entry_point(**options)
    env.unwrapped.spec = EnvSpec(gym_id(name or "registry"), entry_point, kwargs=options)
    return env


def playable(registry: "Registry") -> list[str]:
    """The names of the environments that are not task tables."""
    return [name for name, each in registry.environments.items() if each.interface]


def _catalog(registry: "Registry", names: Collection[str]) -> Catalog:
    known = registry.environments
    for name in names or known:
        if registry.environment(name).interface is None:
            raise UsageError(
                f"{name!r} is a task table, which can be scheduled but not played. Run it yourself, "
                "with scheduler.sample() and scheduler.report(), or leave it out with registry.subset([...])."
            )
    declared = [name for name in names if known[name].interface == "chat"]
    external = [name for name in names if known[name].interface == "gymnasium"]
    if declared and external:
        raise UsageError(
            f"Incompatible spaces: {declared[0]!r} is declared and plays text, but {external[0]!r} has the "
            "spaces of its entry_point. Play them apart, with registry.make(name) or registry.subset([...])."
        )
    if not names:
        raise UsageError("The registry holds no environment.")
    return Catalog(registry, [known[name] for name in names])
