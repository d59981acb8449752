import threading

import pytest

import envsched_gym as eg
from tests.integrations.rollout.helpers import LAMPS, Server


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture(scope="session")
def lamps_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("lamps") / "lamps.yaml"
    path.write_text(LAMPS)
    return path


@pytest.fixture(scope="session")
def lamps(lamps_file):
    return eg.Registry.load(lamps_file)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"
