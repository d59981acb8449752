from pathlib import Path
from typing import Annotated

import typer

from envsched_gym.cli.shared import echo


def command(
    runs: Annotated[list[Path], typer.Argument(help="Schedulers' log_dir folders, or folders of them.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Default: report.html in the first folder.")] = None,
) -> None:
    """Write one offline HTML page that shows what the curriculum did. Several runs are overlaid."""
    from envsched_gym.report import write_report

    echo(write_report(runs, out))
