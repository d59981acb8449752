import copy
import multiprocessing
import os
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import envsched_gym as eg
from tests.scheduling.helpers import every_built_in, make_graph, play, quietly, rewards_of

pytestmark = quietly


@pytest.fixture
def eager_threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@every_built_in
def test_threads_that_race_to_report_count_each_pick_once(strategy, tmp_path, eager_threads):
    scheduler = eg.Scheduler(make_graph(), strategy, batch_size=10, log_dir=tmp_path)

    def work(number):
        counted = 0
        for _ in range(25):
            scheduler.sample(2)
            counted += sum(scheduler.report(pick, rewards_of(pick)) for pick in scheduler.pending)
        scheduler.save(tmp_path / "checkpoint")
        scheduler.metrics(), scheduler.explain(f"a/{number}")
        return counted

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(work, range(8))) == 400
    assert (scheduler.step, scheduler.metrics()["rollouts"], scheduler.pending) == (40, 1600, [])
    assert eg.Scheduler.from_log(tmp_path, make_graph()).metrics()["rollouts"] == 1600


def test_a_lost_pick_expires_and_a_very_late_report_still_counts_once():
    scheduler = eg.Scheduler(make_graph(), "uniform", expire_after=20)
    (lost,) = scheduler.sample(1)
    play(scheduler, 19)
    assert scheduler.pending == [lost]
    play(scheduler, 2)
    assert (scheduler.pending, scheduler.metrics()["expired"]) == ([], 1)
    assert "expired" in [finding.kind for finding in scheduler.health().findings]
    assert scheduler.report(lost, [0.5])
    assert not scheduler.report(lost, [0.5])
    assert (scheduler.history(lost.task), scheduler.explain(lost.task).pending) == ([[0.5]], 0)


def test_state_stops_growing_over_a_million_episodes_with_lost_picks():
    scheduler, rng, sizes = eg.Scheduler(make_graph(), "uniform", batch_size=40), random.Random(0), []
    for _ in range(6):
        for _ in range(30):
            for pick in scheduler.sample(500):
                if rng.random() < 0.5:
                    scheduler.report(pick, [0.0, 1.0] * 12)
        sizes.append(len(scheduler.state_dict()["data"]))
    assert scheduler.metrics()["rollouts"] > 1_000_000
    assert sizes[-1] < 1.25 * sizes[3]


def test_a_scheduler_cannot_be_pickled_into_a_worker():
    scheduler = eg.Scheduler(make_graph())
    with pytest.raises(eg.UsageError, match=r"make_vec\(\.\.\., workers=N\)"):
        pickle.dumps(scheduler)
    assert copy.deepcopy({"scheduler": scheduler})["scheduler"] is scheduler


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_scheduler_refuses_to_work():
    scheduler = eg.Scheduler(make_graph())

    def child():
        with pytest.raises(eg.UsageError, match=r"forked.*workers=N"):
            scheduler.sample(1)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
