"""The examples that learn from rewards alone, on a smaller budget."""

from statistics import fmean

import envsched_gym as eg
from examples.trainers import grpo, sb3_declared, sb3_levels


def test_maskable_ppo_learns_declared_environments():
    before, after = sb3_declared.main(steps=24_000)
    assert max(before.values()) < 0.2 and fmean(after.values()) > 0.2


def test_ppo_learns_levels_under_the_curriculum():
    registry = eg.Registry.load(sb3_levels.LEVELS)
    untrained, trained = (sb3_levels.train(registry, None, steps, seed=0) for steps in (0, 30_000))
    assert sb3_levels.mean_return(trained, registry) > sb3_levels.mean_return(untrained, registry) + 0.1


def test_the_levels_example_shows_uniform_beside_the_curriculum(capsys):
    sb3_levels.main(steps=1024, seeds=1)
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["untrained", "uniform", "envsched+"]


def test_the_single_file_grpo_loop_learns():
    before, after = grpo.main(iterations=60)
    assert before < 0.1 and after > 0.15


def test_imitation_gives_ppo_a_start_on_bundled_environments():
    start, _ = sb3_declared.main([sb3_declared.SUITE.with_name("bundled.yaml")], steps=0, imitation=100)
    assert fmean(start.values()) > 0.1
