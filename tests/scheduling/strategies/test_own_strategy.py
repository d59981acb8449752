import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.scheduling import Plan
from tests.scheduling.helpers import Homemade, make_graph, play, quietly

pytestmark = quietly


class Scripted(eg.Strategy):
    def __init__(self, *plans):
        self.plans, self.steps = list(plans), []

    def plan(self, size):
        return self.plans.pop(0)

    def observe(self, step):
        self.steps.append(step)


class Diary(eg.Strategy):
    def start(self):
        self.run.memory.tables.setdefault("seen", np.empty(0, [("task", int), ("mean", float)]))

    def observe(self, step):
        tables = self.run.memory.tables
        rows = np.array(list(zip(step.tasks, step.mean, strict=True)), tables["seen"].dtype)
        tables["seen"] = np.concatenate([tables["seen"], rows])

    def plan(self, size):
        return Plan([0], "first")

    def seen(self):
        return {self.run.graph.ids[task]: mean for task, mean in self.run.memory.tables["seen"].tolist()}


def test_a_step_holds_each_groups_statistics():
    strategy = Scripted()
    missed = eg.Outcome(0, verified=False)
    eg.Scheduler(make_graph(), strategy).record({"a/1": [1, 0, missed, missed], "a/2": [0.1] * 3, "a/3": []})
    (step,) = strategy.steps
    assert (step.tasks.tolist(), step.sizes.tolist(), step.mixed.tolist()) == ([1, 2], [4, 3], [True, False])
    assert step.mean == pytest.approx([0.25, 0.1])
    assert step.variance.tolist() == [0.1875, 0]
    assert step.verified_variance.tolist() == [0.125, 0]


def test_one_strategy_object_serves_many_schedulers():
    strategy = Homemade()
    first, second = eg.Scheduler(make_graph(), strategy), eg.Scheduler(make_graph(), strategy)
    assert play(first, 50) == play(second, 50)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ([0, 1], "must return Plan"),
        (Plan([], "why"), "between 1 and 2"),
        (Plan([0, 1, 2], "why"), "between 1 and 2"),
        (Plan(["a/0"], "why"), "positions in run.graph.ids"),
        (Plan([-1], "why"), "positions in run.graph.ids"),
        (Plan([5], "why"), "barred"),
        (Plan([0], ""), "reason"),
        (Plan([0, 1], ["why"]), "reason"),
        (Plan([0], "why", mean=[np.nan]), "finite"),
    ],
)
def test_a_faulty_plan_names_its_strategy_and_loses_no_pick(plan, message):
    scheduler = eg.Scheduler(make_graph(), Scripted(Plan([3], "good"), plan), batch_size=2)
    scheduler.block("a/5")
    with pytest.raises(eg.UsageError, match=f"Scripted.plan.*{message}"):
        scheduler.sample(2)
    assert [pick.task for pick in scheduler.sample(1)] == ["a/3"]


def test_tables_follow_task_ids_and_keep_the_rows_of_absent_tasks(tmp_path):
    path = tmp_path / "checkpoint"
    scheduler = eg.Scheduler(make_graph("ab"), Diary())
    scheduler.record({"a/1": [0.25], "b/2": [0.5]})
    scheduler.save(path)
    without_a = eg.Scheduler.load(path, make_graph("bc", reverse=True), strategy=Diary())
    assert without_a.strategy.seen() == {"b/2": 0.5}
    without_a.save(path)
    back = eg.Scheduler.load(path, make_graph("ab"), strategy=Diary())
    assert back.strategy.seen() == {"a/1": 0.25, "b/2": 0.5}


def test_loading_asks_for_the_users_strategy(tmp_path):
    eg.Scheduler(make_graph(), Homemade()).save(tmp_path / "checkpoint")
    with pytest.raises(eg.UsageError, match=r"strategy=Homemade\("):
        eg.Scheduler.load(tmp_path / "checkpoint", make_graph())
