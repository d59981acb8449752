"""The package works outside its checkout, with the bundled data inside it."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_trains_on_the_bundled_environments(scripts, tmp_path, source):
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", ROOT, cwd=tmp_path)
    target = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(scripts / "pip", "uninstall", "-qy", "envsched-gym", cwd=tmp_path)
    run(scripts / "pip", "install", "-q", target, cwd=tmp_path)

    assert len(json.loads(run(scripts / "envsched", "list", "--json", cwd=tmp_path))) >= 24
    run(scripts / "envsched", "new", "shed", cwd=tmp_path)
    assert "0 errors" in run(scripts / "envsched", "check", "shed", cwd=tmp_path)
    assert "library" in run(scripts / "envsched", "train", "library", "--rollouts", "2000", cwd=tmp_path)
    location = run(scripts / "python", "-c", "from envsched_gym.bundled import REGISTRY; print(REGISTRY)", cwd=tmp_path)
    assert str(ROOT) not in location
