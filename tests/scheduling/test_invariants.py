"""Random interleavings of every operation, checked against plain bookkeeping and against a resumed twin."""

import random

import numpy as np
import pytest

import envsched_gym as eg
from tests.scheduling.helpers import every_strategy, histories, make_graph, quietly

pytestmark = quietly


def random_rewards(rng):
    choices = [0, 0, 1, 1, rng.random(), None, eg.Outcome(0, verified=False)]
    return rng.choices(choices, k=rng.choice([0, 1, 1, 4, 8]))


class Books:
    def __init__(self, ids):
        self.groups = {task: [] for task in ids}
        self.open, self.issued, self.blocked, self.recorded = {}, [], set(), 0

    def add(self, task, rewards):
        if scored := [getattr(reward, "reward", reward) for reward in rewards if reward is not None]:
            self.groups[task].append(scored)


def random_call(rng, books):
    ids, kind = list(books.groups), rng.random()
    if kind < 0.25 or not books.issued:
        return "sample", rng.randrange(6)
    if kind < 0.85:
        pick = rng.choice(list(books.open.values()) if books.open and rng.random() < 0.9 else books.issued)
        return ("report", pick, random_rewards(rng)) if rng.random() < 0.9 else ("cancel", pick)
    if kind < 0.9:
        return "record", {task: random_rewards(rng) for task in rng.sample(ids, rng.randrange(len(ids)))}
    return "block" if kind < 0.93 else "unblock", rng.choice(ids[1:])


def check_and_book(books, name, arguments, result):
    if name == "sample":
        assert [pick.id for pick in result] == [len(books.issued) + n for n in range(arguments[0])]
        assert not books.blocked & {pick.task for pick in result}
        books.issued += result
        books.open |= {pick.id: pick for pick in result}
    elif name in ("report", "cancel"):
        assert result == (books.open.pop(arguments[0].id, None) is not None)
        if result and name == "report":
            books.add(arguments[0].task, arguments[1])
    elif name == "record":
        books.recorded += 1
        for task, rewards in arguments[0].items():
            books.add(task, rewards)
    else:
        (books.blocked.add if name == "block" else books.blocked.discard)(arguments[0])


@every_strategy
@pytest.mark.parametrize("seed", range(6))
def test_any_order_of_calls_keeps_the_books_and_resumes_exactly(strategy, seed):
    rng = random.Random(seed)
    graph, batch = make_graph("abcde"[: rng.randint(1, 5)], rng.randint(2, 8)), rng.randint(1, 9)
    scheduler, twin = (eg.Scheduler(graph, strategy, batch, seed) for _ in range(2))
    books = Books(scheduler.ids)
    for _ in range(150):
        name, *arguments = random_call(rng, books)
        result = getattr(scheduler, name)(*arguments)
        assert getattr(twin, name)(*arguments) == result
        check_and_book(books, name, arguments, result)
        assert scheduler.pending == list(books.open.values())
        assert scheduler.step == (len(books.issued) - len(books.open)) // batch + books.recorded
        if rng.random() < 0.05:
            twin.load_state_dict(twin.state_dict(), pending="keep")
    assert histories(scheduler) == {task: groups[-16:] for task, groups in books.groups.items()}
    prediction = scheduler.predict()
    assert np.all((prediction.mean >= 0) & (prediction.mean <= 1) & (prediction.variance >= 0))
    assert np.array_equal(twin.predict().variance, prediction.variance)
