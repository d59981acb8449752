import pytest

import envsched_gym as eg
from tests.helpers import call, shop

FIND, CLOSE = call("by_zip", zip="02134"), call("set", order_id="W-101", status="closed")
PROMPT = "Mark the order to 02134 closed."


def blocks(registry, *calls):
    """Whether a passing episode with these calls gets its task blocked."""
    scheduler = eg.Scheduler(registry, strategy="uniform")
    env = eg.Curriculum(registry.make(), scheduler)
    env.reset()
    for each in calls:
        env.step(each)
    assert env.step("Done.")[1] == 1
    return "W-101" in str(scheduler.health())


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("calls", "blocked"),
    [([CLOSE], True), ([call("get", order_id="W-101"), CLOSE], True), ([FIND, FIND, CLOSE], False)],
    ids=["guessed", "an echo reveals nothing", "looked up"],
)
def test_a_reward_won_by_guessing_a_key_blocks_the_task(declare, calls, blocked):
    solution = "solution: [{by_zip: {zip: 02134}}, {set: {order_id: W-101, status: closed}}]"
    assert blocks(declare(shop(solution, prompt=PROMPT)), *calls) == blocked


def test_a_key_that_the_reference_could_not_see_blocks_nothing(declare):
    registry = declare(shop("solution: [{set: {order_id: W-101, status: closed}}]", prompt=PROMPT))
    assert not blocks(registry, call("plus_week", day="2025-01-01"), CLOSE)
