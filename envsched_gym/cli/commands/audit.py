from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from envsched_gym.cli.shared import AsJson, Paths, counted, echo, print_json
from envsched_gym.errors import UsageError

if TYPE_CHECKING:
    from envsched_gym.scoring.audit import Flaw

_LONGEST_LINE = 200


def command(
    paths: Paths = None,
    tasks: Annotated[int, typer.Option(min=1, help="How many tasks of each template to vary.")] = 4,
    as_json: AsJson = False,
) -> None:
    """Replay harmless and harmful variations of each reference, and report the wrong verdicts."""
    from envsched_gym.registry import Registry
    from envsched_gym.scoring.audit import audit

    result = audit(Registry.load(*paths or ()).environments.values(), tasks)
    counts = result.counts
    if not counts["tasks"]:
        raise UsageError("There is nothing to audit, since no task has a reference that can be played.")
    if as_json:
        print_json({**counts, "flaws": [asdict(flaw) for flaw in result.flaws]})
    else:
        for flaw in result.flaws:
            _show(flaw)
        echo(
            f"{counted(counts['tasks'], 'tasks')} of {counted(counts['templates'], 'templates')}: "
            f"{counts['wrong_fails']:,} of {counts['harmless']:,} harmless variations fail, "
            f"and {counts['wrong_passes']:,} of {counts['harmful']:,} harmful ones pass."
        )
        if counts["left_to_judge"]:
            echo(f"{counts['left_to_judge']:,} more were unscored, or are for a judge to fail. No judge was asked.")
    if result.flaws:
        raise typer.Exit(1)


def _show(flaw: "Flaw") -> None:
    from envsched_gym.spec.values import as_json

    echo(f"{flaw.file}:{flaw.line}: {flaw.template}: {flaw.kind}: {flaw.variation} ({flaw.count}×), as in {flaw.task}")
    for message in flaw.messages:
        calls = [
            f"{each['function']['name']} {as_json(each['function']['arguments'])}"
            for each in message.get("tool_calls", ())
        ]
        for line in calls or [message["content"] if message["role"] == "tool" else as_json(message["content"])]:
            echo(f"  {message['role']:>9}  {line[:_LONGEST_LINE]}{'...' * (len(line) > _LONGEST_LINE)}")
    echo(f"  {'verdict':>9}  {flaw.verdict.replace(chr(10), '; ')}\n  {'fix':>9}  {flaw.fix}\n")
