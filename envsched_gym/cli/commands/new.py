import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from envsched_gym.bundled import REGISTRY
from envsched_gym.cli.shared import echo
from envsched_gym.errors import UsageError


def command(
    path: Annotated[Path, typer.Argument(help="A folder to create, or a .yaml file. Its name is the environment's.")],
) -> None:
    """Create a small working environment to edit."""
    is_file = path.suffix.lower() in (".yaml", ".yml")
    file = path if is_file else path / "env.yaml"
    if file.exists():
        raise UsageError(f"{file} already exists, and is left as it is. Choose another name.")
    name = re.sub(r"\W+", "_", path.stem if is_file else path.resolve().name)
    starter = (REGISTRY / "starter.yaml").read_text(encoding="utf-8").replace("name: starter", f"name: {name}")
    schema = (REGISTRY / "environment.schema.json").as_uri()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"# yaml-language-server: $schema={schema}\n{starter}", encoding="utf-8")
    echo(f"Created {file}. Next:")
    for verb in ("check", "play", "train"):
        echo(f"  envsched {verb} {shlex.quote(str(path))}")
