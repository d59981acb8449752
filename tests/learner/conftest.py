from pathlib import Path

import pytest

import envsched_gym as eg
from envsched_gym.training.learner import Course

STARTER = Path(__file__).parents[2] / "registry" / "starter.yaml"
SHOP = Path(__file__).with_name("fixtures") / "shop.yaml"


@pytest.fixture(scope="session")
def starter():
    return eg.Registry.load(STARTER)


@pytest.fixture(scope="session")
def shop():
    return eg.Registry.load(SHOP)


@pytest.fixture(scope="session")
def course(starter):
    return Course(starter)
