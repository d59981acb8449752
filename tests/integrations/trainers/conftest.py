import os

import pytest
import torch

# Hugging Face's libraries read these when they are imported.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", TOKENIZERS_PARALLELISM="false")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The folder of a tiny model that solves some of the example suite's tasks."""
    from examples.trainers import tiny_model
    from tests.integrations.trainers.trl_helpers import REGISTRY

    return tiny_model.build(REGISTRY, tmp_path_factory.mktemp("model"), steps=200)
