import pytest

from tests.test_docs import DOWNLOADING, run_examples


@pytest.mark.parametrize("page", DOWNLOADING, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    run_examples(page, tmp_path)
