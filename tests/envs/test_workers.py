import gc
import multiprocessing
import subprocess
import sys

import pytest

from tests.envs.helpers import FIXTURES, shop
from tests.envs.worker_checks import CHECKS


@pytest.mark.parametrize("check", CHECKS)
def test_local_processes(check):
    check("process")


def test_workers_end_when_their_driver_is_killed():
    code = (
        "import os, sys, envsched_gym as eg\n"
        "registry = eg.Registry.load(sys.argv[1])\n"
        "envs = eg.make_vec(registry, 4, scheduler=eg.Scheduler(registry, 'uniform'), workers=3)\n"
        "print(len(envs.reset()[0]), flush=True)\n"
        "os.kill(os.getpid(), 9)"
    )
    # The workers hold the driver's output open, so this returns only once they have all gone.
    ended = subprocess.run([sys.executable, "-c", code, FIXTURES / "shop"], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stdout, ended.stderr) == (-9, b"4\n", b"")


def test_workers_end_when_their_env_is_dropped():
    envs = shop(2, workers=2)
    workers = [child for child in multiprocessing.active_children() if child.pid in envs.slots.pids]
    del envs
    gc.collect()
    for worker in workers:
        worker.join(60)
    assert [worker.is_alive() for worker in workers] == [False, False]
