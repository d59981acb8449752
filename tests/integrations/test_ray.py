"""Ray asks cloud metadata addresses about its host when it starts, so it runs where only loopback exists."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

import envsched_gym as eg
from tests.envs.helpers import load
from tests.envs.worker_checks import CHECKS

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def test_every_worker_check_passes_on_ray():
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("No loopback-only network namespace can be made here, and Ray must not start outside one.")
    root = Path(__file__).parents[2]
    ended = subprocess.run(
        [*ISOLATED, sys.executable, __file__],
        env=os.environ | QUIET | {"PYTHONPATH": str(root)},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert ended.returncode == 0, ended.stderr
    assert all(f"passed {check.__name__}" in ended.stdout for check in CHECKS)


def check_a_full_cluster(ray):
    """Workers start though every CPU is taken, and one that is killed for memory is replaced."""
    ray.get(ray.util.placement_group([{"CPU": 2}]).ready(), timeout=60)
    envs = eg.make_vec(load("shop"), 1, workers=1, backend="ray")
    envs.reset()
    get, failures = ray.get, [ray.exceptions.OutOfMemoryError("Killed.")]

    def failing_once(*arguments):
        if failures:
            raise failures.pop()
        return get(*arguments)

    with mock.patch.object(ray, "get", failing_once), pytest.warns(RuntimeWarning, match="It was replaced"):
        assert not envs.step(["Done."])[4]["scored"][0]
    envs.reset()
    assert envs.step(["Done."])[4]["scored"][0]
    envs.close()


def run_checks():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Ray may start only where just loopback exists."
    import ray

    with pytest.raises(eg.UsageError, match=r"Call ray.init\(\) first"):
        eg.make_vec(load("shop"), 2, workers=2, backend="ray")
    with ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=100 << 20):
        for check in CHECKS:
            check("ray")
            print("passed", check.__name__)
        check_a_full_cluster(ray)


if __name__ == "__main__":
    run_checks()
