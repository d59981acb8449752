"""The fixtures hold what the EnvSched authors' implementation (commit efb2040) computes from synthetic input.

`basic.json` comes from a reference implementation of the simpler variant.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import envsched_gym as eg

PUBLISHED = ["small", "binary", "fractional", "long"]
NUMBERS = [
    "predicted_mean",
    "predicted_dispersion",
    "direct_variance",
    "long_term_score",
    "recent_score",
    "predicted_variance",
]

pytestmark = pytest.mark.filterwarnings("ignore::envsched_gym.scheduling.HealthWarning")


def read(name):
    return json.loads((Path(__file__).parent / "fixtures" / f"{name}.json").read_text())


def new_scheduler(case, strategy=None):
    params = dict(case["params"])
    batch_size = params.pop("batch_size")
    if "coverage_slots" in params:
        params["coverage_ratio"] = params.pop("coverage_slots") / batch_size
    ids = [str(number) for number in range(len(case["env"]))]
    graph = eg.TaskGraph.from_vectors(ids, case["env"], case["within"], case["cross"])
    kind = eg.Basic if case["name"] == "basic" else eg.EnvSched
    return eg.Scheduler(graph, strategy=strategy or kind(**params), batch_size=batch_size)


def after_history(case, strategy=None, predicting=False):
    scheduler = new_scheduler(case, strategy)
    for step in case["history"]:
        reached = step.get("verifier_reached") or [[True] * len(group) for group in step["rewards"]]
        groups = zip(step["tasks"], step["rewards"], reached, strict=True)
        scheduler.record({str(task): list(map(eg.Outcome, rewards, flags)) for task, rewards, flags in groups})
        if predicting:
            scheduler.predict()
    for task in case.get("blocked", []):
        scheduler.block(str(task))
    return scheduler


def assert_batch(scheduler, expected):
    picks = [(pick.reason.partition(":")[0], int(pick.task)) for pick in scheduler.sample()]
    assert picks == [(kind, task) for kind in ("coverage", "exploitation") for task in expected[kind]]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_first_batch_is_the_authors(name):
    case = read(name)
    picks = new_scheduler(case).sample()
    assert [int(pick.task) for pick in picks] == case["expected"]["cold_start_batch"]
    assert all(pick.reason.startswith("cold start") for pick in picks)


@pytest.mark.parametrize("predicting", [False, True], ids=["at once", "step by step"])
@pytest.mark.parametrize("name", PUBLISHED)
def test_predictions_are_the_authors(name, predicting):
    case = read(name)
    expected, prediction = case["expected"], after_history(case, predicting=predicting).predict()
    for key in NUMBERS:
        np.testing.assert_allclose(prediction.details[key], expected[key], rtol=0, atol=1e-6, err_msg=key)
    np.testing.assert_allclose(prediction.mean, expected["predicted_mean"], rtol=0, atol=1e-6)
    np.testing.assert_allclose(prediction.variance, expected["predicted_variance"], rtol=0, atol=1e-6)
    np.testing.assert_allclose(prediction.details["progress"], expected["progress"], rtol=0, atol=5e-4)
    assert prediction.details["retired"].tolist() == expected["retired"]


@pytest.mark.parametrize("name", [*PUBLISHED, "basic"])
def test_the_next_batch_is_the_reference(name):
    case = read(name)
    scheduler = after_history(case)
    assert scheduler.step == case["expected"]["step"]
    assert_batch(scheduler, case["expected"])


@pytest.mark.parametrize(("name", "strategy"), [("binary", "envsched"), ("basic", "basic")])
def test_the_defaults_are_the_published_ones(name, strategy):
    case = read(name)
    assert_batch(after_history(case, strategy), case["expected"])


def test_basic_predicts_as_its_reference():
    case = read("basic")
    variance = after_history(case).predict().variance
    np.testing.assert_allclose(variance, case["expected"]["predicted_variance"], rtol=0, atol=1e-6)
