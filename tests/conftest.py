from pathlib import Path

import pytest

import envsched_gym as eg

STARTER = Path(__file__).parents[1] / "registry" / "starter.yaml"
SHOP = Path(__file__).parent / "training" / "fixtures" / "shop.yaml"


@pytest.fixture
def declare(tmp_path):
    """Write an env file, with other files beside it, and load it."""

    def load(text, files=None, **options):
        for name, content in {"env.yaml": text, **(files or {})}.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return eg.Registry.load(tmp_path, **options)

    return load


@pytest.fixture
def refusal(declare):
    """The text of the error that loading gives."""

    def load(text, files=None):
        with pytest.raises(eg.SpecError) as caught:
            declare(text, files)
        return str(caught.value)

    return load


@pytest.fixture(scope="session")
def starter():
    return eg.Registry.load(STARTER)


@pytest.fixture(scope="session")
def shop():
    return eg.Registry.load(SHOP)
