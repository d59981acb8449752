"""The Gymnasium ids of the bundled environments. Importing the package runs this, so it parses nothing."""

import gymnasium as gym

from envsched_gym.bundled import ENVIRONMENTS

NAMESPACE = "envsched"


def gym_id(name: str, namespace: str = NAMESPACE) -> str:
    return f"{namespace}/{name}-v0"


def register_bundled() -> None:
    """A bundled environment has the name of its file or folder."""
    for path in sorted([*ENVIRONMENTS.glob("*.yaml"), *ENVIRONMENTS.glob("*/env.yaml")]):
        name = path.stem if path.parent == ENVIRONMENTS else path.parent.name
        if gym_id(name) not in gym.registry:
            gym.register(
                gym_id(name),
                entry_point="envsched_gym.bundled.entry_points:make",
                vector_entry_point="envsched_gym.bundled.entry_points:make_vec",
                kwargs={"name": name},
            )
