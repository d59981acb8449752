"""A summary as rows of text."""

from collections.abc import Iterator
from typing import NamedTuple

from envsched_gym.training.comparison.summary import Comparison, Estimate, Standing


class PrintedTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    title: str


def tables(summary: Comparison) -> Iterator[PrintedTable]:
    """One for each regime, and then the overview."""
    for regime, standings in summary.standings.items():
        base = standings[summary.baseline]
        main, *others = base.final
        header = ["strategy", "to target", "saving", f"unseen {main}", "gain"]
        header += [*(f"unseen {split}" for split in others), "mixed groups"]
        title = f"{regime}: from {base.curve[0].value:.1%}, in {summary.budgets[regime]:,} rollouts"
        yield PrintedTable(header, [[name, *_details(each)] for name, each in standings.items()], title)
    yield overview(summary)


def overview(summary: Comparison) -> PrintedTable:
    rows = [
        [name, *(_brief(standings.get(name)) for standings in summary.standings.values()), _ratio(mean)]
        for name, mean in summary.mean_saving.items()
    ]
    title = f"Saving in rollouts / final points, against {summary.baseline}"
    return PrintedTable(["strategy", *summary.standings, "mean saving"], rows, title)


def _details(standing: Standing) -> list[str]:
    main, *others = (f"{each.value:.1%}" for each in standing.final.values())
    rollouts = "never" if standing.rollouts_to_target is None else f"{standing.rollouts_to_target:,}"
    gain = next(iter(standing.gain.values()))
    margin = f" ± {100 * (gain.interval[1] - gain.value):.1f}" if gain.interval else ""
    points = f"{100 * gain.value:+.1f}{margin}"
    mixed = f"{standing.mixed_groups:.0%}" if standing.mixed_groups else "–"
    return [rollouts, _ratio(standing.saving), main, points, *others, mixed]


def _brief(standing: Standing | None) -> str:
    if standing is None:
        return ""
    saving = f"{standing.saving.value:.2f}" if standing.saving else "–"
    return f"{saving} / {100 * next(iter(standing.gain.values())).value:+.1f}"


def _ratio(ratio: Estimate | None) -> str:
    if ratio is None:
        return "–"
    return f"{ratio.value:.2f}" + (" ({:.2f}–{:.2f})".format(*ratio.interval) if ratio.interval else "")
