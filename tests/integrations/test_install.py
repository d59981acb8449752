"""Every kind of install works, from a clone without symbolic links such as Git makes on Windows."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINK_MODE = "120000"


def run(*words, cwd):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Of the last commit."""
    folder = tmp_path_factory.mktemp("clone").resolve()
    run("git", "clone", "-q", "--config", "core.symlinks=false", ROOT, folder, cwd=ROOT)
    return folder


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, with_pip=True)
    return folder / "bin"


def pip_arguments(source, clone, folder):
    if source in ("wheel", "wheel from sdist"):
        # By default, build makes an sdist and then the wheel from that.
        run(sys.executable, "-m", "build", *["--wheel"] * (source == "wheel"), "--outdir", folder, cwd=clone)
        return list(folder.glob("*.whl"))
    return {"plain": [clone], "editable": ["--editable", clone], "git": [f"git+{clone.as_uri()}"]}[source]


def test_the_repository_tracks_no_symbolic_link():
    assert [
        line for line in run("git", "ls-files", "--stage", cwd=ROOT).splitlines() if line.startswith(LINK_MODE)
    ] == []


@pytest.mark.parametrize("source", ["plain", "editable", "wheel", "wheel from sdist", "git"])
def test_an_install_trains_on_the_bundled_environments(clone, scripts, tmp_path, source):
    run(scripts / "pip", "uninstall", "-qy", "envsched-gym", cwd=tmp_path)
    run(scripts / "pip", "install", "-q", *pip_arguments(source, clone, tmp_path / "dist"), cwd=tmp_path)

    assert len(json.loads(run(scripts / "envsched", "list", "--json", cwd=tmp_path))) >= 24
    run(scripts / "envsched", "new", "shed", cwd=tmp_path)
    assert "0 errors" in run(scripts / "envsched", "check", "shed", cwd=tmp_path)
    assert "library" in run(scripts / "envsched", "train", "library", "--rollouts", "2000", cwd=tmp_path)

    for name in ("environments", "registry"):
        code = f"from envsched_gym import bundled; print(bundled.{name.upper()})"
        data = Path(run(scripts / "python", "-c", code, cwd=tmp_path).strip())
        assert data.is_relative_to(clone if source == "editable" else scripts.parent.resolve())
        assert files_in(data) == files_in(clone / name)
