from pathlib import Path
from typing import Annotated

import typer

from envsched_gym.cli.shared import AsJson, echo, print_json, print_table, progress_bar


def command(
    folder: Annotated[Path, typer.Argument(help="Holds a task table and outcomes.jsonl.")],
    strategy: Annotated[
        list[str] | None, typer.Option(help="Compare this one with uniform. May be repeated. Default: all.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Random splits of the attempts.")] = 20,
    reward_range: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="Default: 0 to 1.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare the strategies on recorded outcomes."""
    from envsched_gym.training.replay import load_recording, replay

    recording = load_recording(folder, reward_range)
    with progress_bar("Replaying") as progress:
        result = replay(recording, {name: name for name in strategy or ()}, seeds, progress)
    if as_json:
        print_json(result)
        return
    rows = [
        (
            name,
            f"{score.variance:.4f}",
            f"{score.ratio:.2f}" + (f" ± {score.ratio_error:.3f}" if score.ratio_error else ""),
            f"{score.distinct_tasks:,.0f}",
        )
        for name, score in result.strategies.items()
    ]
    print_table(["strategy", "reward variance", "against uniform", "distinct tasks"], rows)
    echo(f"{result.tasks:,} tasks and as many picks, in batches of {result.batch_size}; {seeds} seeds.")
    if result.left_out:
        echo(f"{result.left_out:,} more tasks were left out for having too few attempts.")
    echo("Picks see half of each task's attempts, and the variance is that of the other half.")
    echo("Where attempts come from several models, part of it is disagreement between them.")
