"""Take the mechanisms of envsched+ away one at a time: `python -m benchmarks.ablation [--built-in] [--seeds N]`."""

import argparse
import warnings

import envsched_gym as eg
from benchmarks import synthetic
from envsched_gym.cli.shared import print_table
from envsched_gym.training import comparison
from envsched_gym.training.learner import Contender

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


def on_synthetic(regimes, seeds):
    return {
        name: {
            label: [synthetic.Training(regime, contender, seed).run() for seed in seeds]
            for label, contender in (ABLATIONS | RIVALS).items()
            if regime.group_size > 1 or not contender.group_size
        }
        for name, regime in synthetic.REGIMES.items()
        if name in regimes
    }


def on_built_in(regimes, seeds):
    with comparison.Arena(eg.Registry.load()) as arena:
        return arena.run(ABLATIONS, {name: comparison.REGIMES[name] for name in regimes}, seeds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation")
    parser.add_argument("--built-in", action="store_true", help="use the built-in learner, not the synthetic one")
    parser.add_argument("--regime", action="append", choices=synthetic.REGIMES, help="may be repeated; default: all")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore", eg.HealthWarning)
    train = on_built_in if options.built_in else on_synthetic
    for table in comparison.tables(
        comparison.summarise(train(options.regime or synthetic.REGIMES, range(options.seeds)))
    ):
        print_table(*table)


if __name__ == "__main__":
    main()
