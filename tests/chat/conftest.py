import pytest

from tests.chat.helpers import load_inn


@pytest.fixture(scope="session")
def inn(tmp_path_factory):
    return load_inn(tmp_path_factory.mktemp("inn"))
