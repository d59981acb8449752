"""Take the mechanisms of envsched+ away one at a time: `python -m benchmarks.ablation --help`."""

import argparse
import warnings
from collections.abc import Collection
from pathlib import Path

import envsched_gym as eg
from benchmarks import synthetic
from envsched_gym.cli.shared import print_table
from envsched_gym.training import comparison
from envsched_gym.training.comparison.arena import Runs
from envsched_gym.training.learner import Contender
from envsched_gym.training.replay import load_recording, replay

ABLATIONS = {
    "uniform": Contender("uniform"),
    "envsched+": Contender("envsched+"),
    "no coverage": Contender(eg.EnvSchedPlus(coverage_ratio=0)),
    "no neighbours": Contender(eg.EnvSchedPlus(within_neighbors=0, cross_neighbors=0)),
    "no rest": Contender(eg.EnvSchedPlus(rest=0)),
    "no hard bias": Contender(eg.EnvSchedPlus(hard_bias=0)),
    "never gives up": Contender(eg.EnvSchedPlus(patience=0)),
    "never demotes": Contender(eg.EnvSchedPlus(noise_tolerance=0)),
}
RIVALS = {name: comparison.CONTENDERS[name] for name in ("envsched", "uniform/auto", "envsched+/auto")}
RIVALS["oracle"] = Contender(synthetic.Oracle())
VARIANCE_ONLY = eg.EnvSchedPlus(rest=0, hard_bias=0, noise_tolerance=0)


def on_synthetic(regimes: Collection[str], seeds: range) -> Runs:
    return {
        name: {
            label: [synthetic.Training(regime, contender, seed).run() for seed in seeds]
            for label, contender in (ABLATIONS | RIVALS).items()
            if regime.group_size > 1 or not contender.group_size
        }
        for name, regime in synthetic.REGIMES.items()
        if name in regimes
    }


def on_built_in(regimes: Collection[str], seeds: range) -> Runs:
    with comparison.Arena(eg.Registry.load()) as arena:
        return arena.run(ABLATIONS, {name: comparison.REGIMES[name] for name in regimes}, seeds)


def print_replay(folder: Path) -> None:
    strategies = {label: each.strategy for label, each in ABLATIONS.items() if each.strategy}
    strategies["variance only"] = VARIANCE_ONLY
    scores = replay(load_recording(folder), strategies).strategies
    rows = [[label, f"{each.ratio:.2f}", f"{each.distinct_tasks:,.0f}"] for label, each in scores.items()]
    print_table(["strategy", "variance against uniform", "distinct tasks"], rows, str(folder))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation")
    parser.add_argument("--built-in", action="store_true", help="use the built-in learner, not the synthetic one")
    parser.add_argument("--replay", type=Path, help="use the recorded rewards in this folder, and no learner")
    parser.add_argument("--regime", action="append", choices=synthetic.REGIMES, help="may be repeated; default: all")
    parser.add_argument("--seeds", type=int, default=5, help="per learner's regime")
    options = parser.parse_args()
    warnings.simplefilter("ignore", eg.HealthWarning)
    if options.replay:
        print_replay(options.replay)
        return
    train = on_built_in if options.built_in else on_synthetic
    runs = train(options.regime or synthetic.REGIMES, range(options.seeds))
    for table in comparison.tables(comparison.summarise(runs)):
        print_table(*table)


if __name__ == "__main__":
    main()
