import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.training.comparison import (
    CONTENDERS,
    REGIMES,
    REPORTING_SEEDS,
    TUNING_SEEDS,
    Arena,
    Learnability,
    Thompson,
    summarise,
    tune,
)
from envsched_gym.training.learner import Course, HeldOutSuccess, Regime, TrainingResult, Trial
from tests.conftest import SHOP, STARTER

TINY = {"mixed": Regime(rollouts=200), "single": Regime(rollouts=200, group_size=1)}


@pytest.fixture(scope="module")
def arena(starter):
    return Arena(starter)


def line(start, slope):
    """A run whose success rises by `slope` over 1,000 rollouts."""
    curve = [(rollouts, start + slope * rollouts / 1000) for rollouts in range(0, 1001, 100)]
    before, after = ({"tasks": HeldOutSuccess(success, 1, {})} for _, success in (curve[0], curve[-1]))
    return TrainingResult(before, after, curve, budget=1000, rollouts=1000, groups=125, mixed_groups=25)


def standing(base, own):
    return summarise({"regime": {"uniform": base, "own": own}}).standings["regime"]["own"]


def test_learning_twice_as_fast_saves_half_the_rollouts():
    found = standing([line(0.1, 0.3)], [line(0.1, 0.6)])
    assert (found.saving.value, found.rollouts_to_target) == (pytest.approx(2), 500)
    assert found.gain["tasks"].value == pytest.approx(0.3)
    assert found.saving.interval is None


def test_never_reaching_the_target_is_a_saving_below_one():
    found = standing([line(0.1, 0.4)], [line(0.1, 0.1)])
    assert (found.saving.value, found.rollouts_to_target) == (pytest.approx(0.25), None)


def test_learning_nothing_has_no_saving():
    assert standing([line(0.1, 0.4)], [line(0.1, -0.1)]).saving is None


def test_intervals_are_over_paired_seeds():
    starts = [0.1, 0.3, 0.5]
    found = standing([line(start, 0.2) for start in starts], [line(start, 0.25) for start in starts])
    assert found.final["tasks"].standard_error > 0.1
    assert found.gain["tasks"].interval == pytest.approx((0.05, 0.05))
    assert found.saving.interval == pytest.approx((1.25, 1.25))


def test_intervals_rarely_claim_a_difference_between_equals():
    rng, claims = np.random.default_rng(0), 0
    for _ in range(10):
        found = standing(*([line(0.1, slope) for slope in rng.normal(0.4, 0.03, 5)] for _ in range(2)))
        claims += not found.saving.interval[0] <= 1 <= found.saving.interval[1]
    assert claims <= 1


def test_the_mean_saving_is_geometric():
    runs = {slope: {"uniform": [line(0, 0.2)], "own": [line(0, slope)]} for slope in (0.2, 0.8)}
    assert summarise(runs).mean_saving["own"].value == pytest.approx(2)


def test_all_contenders_run_from_the_same_start(arena):
    runs = arena.run(CONTENDERS, TINY, [0])
    assert list(runs["mixed"]) == list(CONTENDERS)
    assert set(runs["mixed"]) - set(runs["single"]) == {name for name in CONTENDERS if "/" in name} | {"discard-flat"}
    assert len({results[0].curve[0] for results in runs["mixed"].values()}) == 1


def test_own_strategies_give_the_same_results_in_worker_processes(arena, starter):
    contenders = {"uniform": "uniform", "mine": eg.EnvSched(coverage_ratio=0.3)}
    with Arena(starter, workers=2) as parallel:
        assert parallel.run(contenders, TINY, [0]) == arena.run(contenders, TINY, [0])


@pytest.mark.parametrize("strategy", [Thompson(), Learnability()])
def test_baselines_prefer_tasks_with_mixed_rewards(starter, strategy):
    scheduler = eg.Scheduler(starter, strategy, batch_size=4)
    mixed = set(scheduler.ids[:8])
    for _ in range(3):
        scheduler.record({task: [0, 1] * 4 if task in mixed else [1] * 8 for task in scheduler.ids})
    assert np.mean([pick.task in mixed for pick in scheduler.sample(200)]) > 0.35  # uniform: 0.2


def test_tuning_sets_the_start_by_imitation(arena):
    tuned = tune(arena, {name: Regime(rollouts=64) for name in ("hard", "easy")}, seeds=[1000])
    assert 0 < tuned["hard"].imitation < tuned["easy"].imitation


def test_tuning_and_reporting_seeds_are_apart():
    assert set(TUNING_SEEDS).isdisjoint(REPORTING_SEEDS)
    assert list(REGIMES) == ["hard", "mixed", "easy", "noisy", "few", "single"]


def test_few_environments_are_tested_on_their_own_tasks():
    course = Course(eg.Registry.load(STARTER, "library", SHOP))
    trial = Trial(course, Regime(imitation=0.1, environments=1))
    assert {course.tasks[task].env for task in trial.pool} == set(trial.before["tasks"].by_env)
    assert len(trial.before["tasks"].by_env) == 1
