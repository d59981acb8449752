import subprocess
import sys

import pytest

from tests.envs.helpers import FIXTURES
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
