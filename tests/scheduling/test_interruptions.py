"""Rollouts that come back unscored, Ctrl-C, and killed saves."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.scheduling import STRATEGIES

pytestmark = pytest.mark.filterwarnings("ignore::envsched_gym.HealthWarning")
VECTORS = np.random.default_rng(0).normal(size=(200, 4))
GRAPH = eg.TaskGraph.from_vectors([f"t{n}" for n in range(200)], [f"e{n % 4}" for n in range(200)], VECTORS, VECTORS)
BROKEN = set(GRAPH.ids[::19])


def train(scheduler, steps, broken=BROKEN):
    tasks = []
    for _ in range(steps):
        for pick in scheduler.sample():
            scheduler.report(pick, [None] * 4 if pick.task in broken else [int(pick.task[1:]) % 2] * 4)
            tasks.append(pick.task)
    return tasks


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_tasks_that_are_always_unscored_get_at_most_their_share_and_a_finding(strategy):
    scheduler = eg.Scheduler(GRAPH, strategy, batch_size=16)
    tasks = train(scheduler, 100)
    assert sum(task in BROKEN for task in tasks) / len(tasks) <= len(BROKEN) / 200
    [finding] = [each for each in scheduler.health().findings if each.kind == "unscored"]
    assert set(finding.tasks) <= BROKEN
    resumed = eg.Scheduler(GRAPH, strategy, batch_size=16)
    resumed.load_state_dict(scheduler.state_dict())
    assert train(resumed, 30) == train(scheduler, 30)


def test_a_run_goes_on_through_an_outage_and_recovers_from_it():
    scheduler = eg.Scheduler(GRAPH, "uniform", batch_size=16)
    train(scheduler, 30, broken=GRAPH.ids)
    assert set(train(scheduler, 200, broken=())) == set(GRAPH.ids)
    assert all(each.kind != "unscored" for each in scheduler.health().findings)


class Interrupted(eg.Uniform):
    signals = 1

    def observe(self, step):
        for _ in range(self.signals):
            signal.raise_signal(signal.SIGINT)
        self.run.memory.shared("observed", [0])[0] += 1


@pytest.mark.parametrize(("signals", "observed"), [(1, 1), (2, 0)])
def test_ctrl_c_waits_for_the_end_of_a_call_unless_it_is_pressed_twice(signals, observed):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    scheduler = eg.Scheduler(GRAPH, Interrupted(), batch_size=1)
    scheduler.strategy.signals = signals
    with pytest.raises(KeyboardInterrupt):
        scheduler.report(scheduler.sample(1)[0], [0, 1])
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert scheduler.strategy.run.memory.shared("observed", [0])[0] == observed


SLOW_SAVE = """
import os, sys, numpy as np, envsched_gym as eg
os.fsync = lambda _: (print(flush=True), sys.stdin.read())
eg.Scheduler(eg.TaskGraph.from_vectors(["a"], ["e"], np.ones((1, 2)), np.ones((1, 2)))).save(sys.argv[1])
"""


def test_the_next_save_removes_a_killed_ones_file_and_spares_a_living_ones(tmp_path):
    scheduler, pipes = eg.Scheduler(GRAPH), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SLOW_SAVE, tmp_path / "1.zip"], **pipes) as saving:
        saving.stdout.readline()
        scheduler.save(tmp_path / "2.zip")
        assert len(list(tmp_path.glob(".*.partial"))) == 1
        saving.kill()
    scheduler.save(tmp_path / "3.zip")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["2.zip", "3.zip"]
