import importlib
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement


def import_afresh(monkeypatch, name):
    monkeypatch.delitem(sys.modules, f"envsched_gym.integrations.{name}", raising=False)
    return importlib.import_module(f"envsched_gym.integrations.{name}")


@pytest.mark.parametrize(("extra", "library"), [("trl", "trl"), ("sb3", "sb3_contrib")])
def test_a_missing_extra_gives_the_install_command(monkeypatch, extra, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=rf'pip install ".\[{extra}\]"'):
        import_afresh(monkeypatch, extra)


@pytest.mark.parametrize("version", ["1.20.9", "1.22.0", "1.210.0", "2.21.0"])
def test_a_trl_that_the_extra_would_not_install_is_refused(monkeypatch, version):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    assert version not in Requirement(project["optional-dependencies"]["trl"][-1]).specifier
    monkeypatch.setattr("trl.__version__", version)
    with pytest.raises(ImportError, match=rf'trl {version} is installed. Run: pip install "trl==1.21.\*"'):
        import_afresh(monkeypatch, "trl")
