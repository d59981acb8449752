import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from envsched_gym.cli.shared import AsJson, Paths, echo, print_json, print_table, progress_bar
from envsched_gym.errors import UsageError

if TYPE_CHECKING:
    from envsched_gym.integrations.rollout import Summary

_KEY_VARIABLE = "ENVSCHED_API_KEY"


def command(
    base_url: Annotated[str, typer.Option(help="An OpenAI-compatible server, such as http://localhost:8000/v1.")],
    model: Annotated[str, typer.Option(help="The model's name on that server.")],
    paths: Paths = None,
    out: Annotated[Path, typer.Option(help="The run's folder. A run that is there is resumed.")] = Path("runs/rollout"),
    groups: Annotated[int, typer.Option(min=1, help="Stop when the folder holds this many groups.")] = 64,
    group_size: Annotated[str, typer.Option(metavar="N|auto", help="Rollouts per group.")] = "8",
    strategy: Annotated[str | None, typer.Option(help="Default: the suite's, or envsched+.")] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="Groups per step of the scheduler.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The scheduler's.")] = None,
    concurrency: Annotated[int, typer.Option(min=1, help="Episodes under way at once.")] = 32,
    timeout: Annotated[float, typer.Option(help="Seconds for each try of a request.")] = 600,
    retries: Annotated[int, typer.Option(min=0, help="Further tries of a failed request.")] = 3,
    temperature: Annotated[float | None, typer.Option(min=0, help="Default: the server's.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Per turn. Default: the server's.")] = None,
    extra_body: Annotated[str, typer.Option(metavar="JSON", help="More fields for every request.")] = "{}",
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"The variable that holds the key. Default: {_KEY_VARIABLE}.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play scheduled groups with a served model, and write their trajectories."""
    import asyncio

    from envsched_gym.integrations.rollout import ServedModel, rollout
    from envsched_gym.registry import Registry

    sampling = _sampling(extra_body, temperature=temperature, max_tokens=max_tokens)
    served = ServedModel(base_url, model, _key(api_key_env), timeout, retries, concurrency, sampling)
    registry = Registry.load(*paths or ())
    size: Any = int(group_size) if group_size.isdecimal() else group_size
    settings: dict[str, Any] = {"strategy": strategy, "batch_size": batch_size, "seed": seed}
    with _progress(groups, out) as show:
        run = rollout(registry, served, out, groups=groups, group_size=size, on_progress=show, **settings)
        summary = asyncio.run(run)
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary, out)
    if not summary.scored:
        raise typer.Exit(1)


def _key(variable: str | None) -> str | None:
    key = os.environ.get(variable or _KEY_VARIABLE)
    if variable and not key:  # not quoted, since a key may have been given in its place
        raise UsageError("--api-key-env takes the name of an environment variable, and the one given is not set.")
    return key


def _sampling(extra_body: str, **named: float | None) -> dict[str, Any]:
    from pydantic import TypeAdapter, ValidationError

    try:
        extra = TypeAdapter(dict[str, Any]).validate_json(extra_body)
    except ValidationError:
        raise UsageError("""--extra-body takes a JSON object, such as '{"top_k": 20}'.""") from None
    return extra | {name: value for name, value in named.items() if value is not None}


@contextmanager
def _progress(groups: int, out: Path) -> Iterator[Callable[["Summary"], None]]:
    """A bar on a terminal, and in a log a line for each twentieth of the run."""
    from rich.console import Console

    in_a_log, done = not Console(stderr=True).is_terminal, 0

    def show(summary: "Summary") -> None:
        nonlocal done
        done, status = summary.groups, _status(summary, groups)
        draw(done, groups, status)
        if in_a_log and done % max(groups // 20, 1) == 0:
            echo(status, err=True)

    try:
        with progress_bar("") as draw:
            draw(0, groups)
            yield show
    finally:
        if 0 < done < groups:
            echo(f"{done:,} of {groups:,} groups are safe in {out}. The same command resumes.", err=True)


def _status(summary: "Summary", groups: int) -> str:
    reward = "" if summary.mean_reward is None else f", mean reward {summary.mean_reward:.3f}"
    return f"{summary.groups:,}/{groups:,} groups{reward}, {summary.unscored:,} unscored"


def _print_summary(summary: "Summary", out: Path) -> None:
    from envsched_gym.integrations.rollout.folder import CHECKPOINT, TRAJECTORIES

    scores = [*sorted(summary.environments.items()), ("all", summary)] if summary.scored else []
    rows = [(name, f"{score.scored:,}", f"{score.mean_reward:.3f}") for name, score in scores]
    print_table(["environment", "scored rollouts", "mean reward"], rows)
    resumed = f" ({summary.resumed_groups:,} from before)" if summary.resumed_groups else ""
    echo(f"{summary.groups:,} groups{resumed}, {summary.mixed_groups:,} with mixed rewards.")
    echo(f"{summary.rollouts:,} rollouts, {summary.truncated:,} truncated, {summary.unscored:,} unscored.")
    if summary.last_problem:
        echo(f"The last of those: {summary.last_problem}")
    echo(f"Trajectories: {out / TRAJECTORIES}\nCheckpoint: {out / CHECKPOINT}")
