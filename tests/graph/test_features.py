import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.graph import TaskProfile

BASE = TaskProfile("a/0", "a", "", "Lend me a book", ("lend",), ("write:loans.due",), "state diff", ("stage:create",))
OTHER = {
    "prompt": "What are my fines",
    "tools": ("pay",),
    "columns": ("read:members.fines",),
    "verifier": "exact match",
    "topology": ("stage:report",),
}


def similarity(relation, *profiles):
    graph = eg.TaskGraph.from_profiles(replace(each, id=str(n)) for n, each in enumerate(profiles))
    return graph.space(relation).similarity(slice(None), list(range(len(profiles))))


def prompts(*texts):
    return [TaskProfile("", "a", prompt=text) for text in texts]


@pytest.mark.parametrize("field", OTHER)
def test_every_view_counts_within_but_only_topology_across(field):
    profiles = BASE, BASE, replace(BASE, **{field: OTHER[field]})
    within, cross = similarity("within_env", *profiles), similarity("cross_env", *profiles)
    assert within[0, 1] == pytest.approx(1, abs=0.01) and 0.5 < within[0, 2] < 0.95
    assert cross[0, 2] == (0 if field == "topology" else 1)


def test_similarity_is_the_tf_idf_cosine():
    rare, common = 1 + np.log(4 / 2), 1 + np.log(4 / 3)
    profiles = [TaskProfile("", "a", topology=tokens) for tokens in [("x", "x", "y"), ("x",), ("z",)]]
    twice = (1 + np.log(2)) * common
    assert similarity("cross_env", *profiles)[0, 1] == pytest.approx(twice / np.hypot(twice, rare), abs=1e-3)


def test_ids_dates_and_numbers_do_not_tell_prompts_apart():
    first = "Move W123 to 2025-03-01 for 4.50, ref 123e4567-e89b-12d3-a456-426614174000"
    second = "move X9Z to 2026-11-30 for 1,200, ref ffffffff-aaaa-bbbb-cccc-000000000000"
    assert similarity("within_env", *prompts(first, second, "Other"))[0, 1] == pytest.approx(1, abs=0.01)


def test_counts_in_a_topology_keep_their_value():
    profiles = [TaskProfile("", "a", topology=(f"calls:{calls}",)) for calls in (2, 2, 9, 9)]
    assert similarity("cross_env", *profiles)[0].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    "texts",
    [("取消我的订单", "请取消订单", "今天天气如何"), ("отмени мой заказ", "отмени заказ", "какая погода")],
)
def test_prompts_need_not_be_english(texts):
    found = similarity("within_env", *prompts(*texts))
    assert found[0, 1] > 0.2 > found[0, 2]


@pytest.mark.parametrize("texts", [("",), ("", ""), ("?", "only once"), ("same", "same")])
@pytest.mark.parametrize("strategy", ["basic", "envsched"])
def test_tasks_with_next_to_nothing_declared_can_be_scheduled(texts, strategy):
    graph = eg.TaskGraph.from_profiles(TaskProfile(f"{e}/{n}", e, prompt=t) for n, t in enumerate(texts) for e in "ab")
    scheduler = eg.Scheduler(graph, strategy)
    for _ in range(4):
        scheduler.report(scheduler.sample(1)[0], [0, 1])
    assert np.isfinite(scheduler.predict().variance).all()


def test_features_do_not_depend_on_the_process_or_on_the_order_of_tasks():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefgh"), (400, 4))]
    profiles = [replace(BASE, id=str(n), prompt=" ".join(rng.choice(words, 30))) for n in range(200)]
    program = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer).space('within_env'), sys.stdout.buffer)"
    elsewhere = subprocess.run(
        [sys.executable, "-c", program],
        input=pickle.dumps(eg.TaskGraph.from_profiles(profiles[::-1])),
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        check=True,
    )
    here = eg.TaskGraph.from_profiles(profiles).space("within_env")
    np.testing.assert_array_equal(pickle.loads(elsewhere.stdout).vectors[::-1], here.vectors)
