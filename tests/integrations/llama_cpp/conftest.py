import os
import shutil

import pytest

# Hugging Face's libraries read this when they are imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on PATH. `make test-llama-cpp` installs it, given micromamba.")
    from tests.integrations.llama_cpp.conversion import convert

    path = convert(tmp_path_factory.mktemp("llama_cpp") / "model.gguf")
    yield path
    path.unlink()
