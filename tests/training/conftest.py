import pytest

from envsched_gym.training.learner import Course


@pytest.fixture(scope="session")
def course(starter):
    return Course(starter)
