import numpy as np
import pytest

import envsched_gym as eg
from tests.helpers import Played, call, play, shop

FIND, CLOSE = call("by_zip", zip="02134"), call("set", order_id="W-101", status="closed")
SOLUTION = "solution: [{by_zip: {zip: 02134}}, {set: {order_id: W-101, status: closed}}]"
PROMPT = "Mark the order to 02134 closed."
DESK = """\
name: desk
state:
  tickets:
    key: {name}
    fields: {{{name}: {kind}, open: boolean}}
    rows: [[{key}, true]]
tools:
  find: {{params: {{limit: {{type: integer, default: 20}}}}, steps: [all: SELECT {name} FROM tickets LIMIT $limit]}}
  inbox: {{steps: [one: "SELECT 'Open:' || char(10) || {name} AS body FROM tickets"]}}
  close: {{params: {{{name}: {kind}}}, steps: [run: UPDATE tickets SET open = false WHERE {name} = ${name}]}}
tasks:
  t: {{prompt: "{prompt}", solution: [find, close: {{{name}: {key}}}]}}
"""


def train(registry, *actions):
    env = eg.Curriculum(registry.make(), eg.Scheduler(registry))
    env.reset()
    return [Played(*env.step(action)) for action in actions][-1]


@pytest.mark.parametrize(
    ("calls", "guessed"),
    [
        ([CLOSE], True),
        ([call("get", order_id="W-101"), CLOSE], True),
        ([call("get", **{"W-101": 1}), CLOSE], True),
        ([FIND, FIND, CLOSE], False),
    ],
    ids=["guessed", "an echo reveals nothing", "nor does an error", "looked up"],
)
def test_a_win_by_a_guessed_key_earns_nothing(declare, calls, guessed):
    registry = declare(shop(SOLUTION, prompt=PROMPT))
    last = train(registry, *calls, "Done.")
    assert (last.reward, "W-101" in last.info.get("guessed", "")) == (1 - guessed, guessed)
    assert play(registry, *calls, "Done.").reward == 1


def test_a_key_that_the_reference_could_not_see_is_no_guess(declare):
    registry = declare(shop("solution: [{set: {order_id: W-101, status: closed}}]", prompt=PROMPT))
    assert train(registry, call("plus_week", day="2025-01-01"), CLOSE, "Done.").reward == 1


@pytest.mark.parametrize(
    ("name", "key", "prompt", "before", "reward"),
    [
        ("ticket_id", 10, "Close mine.", [call("find", limit=10)], 1),
        ("ticket_id", "T-4817", "Close mine.", [call("inbox")], 1),
        ("ticket_id", "T-4817", "请关闭工单T-4817。", [], 1),
        ("ticket_id", "T-04817", "Close ticket 4,817.", [], 1),
        ("ticket_id", 4817, "Close #t4817!", [], 1),
        ("ticket_id", 12, "Close ticket twelve.", [], 1),
        ("ticket_id", 4817, "Close the one after 4816.", [], 1),
        ("day", "2025-10-21", "Close tomorrow.", [], 1),
        ("slot_id", "14:30", "Close half past two.", [], 1),
        ("amount", 150, "Close half of 300.", [], 1),
        ("code", "FR", "Close France.", [], 1),
        ("ticket_id", 4817, "Close mine.", [], 0),
        ("ticket_id", 2031, "Close mine.", [], 0),
        ("ticket_id", "T-4817", "Close mine. It is not T-481.", [], 0),
        ("code", "QXZPLM", "Close mine.", [], 0),
    ],
)
def test_what_was_shown_or_can_be_worked_out_is_no_guess(declare, name, key, prompt, before, reward):
    registry = declare(
        DESK.format(name=name, kind="integer" if isinstance(key, int) else "string", key=key, prompt=prompt)
    )
    assert train(registry, *before, call("close", **{name: key}), "Done.").reward == reward


def one_group(envs, *scripts):
    envs.reset()
    for turn in range(max(map(len, scripts))):
        envs.step([script[turn] if turn < len(script) else None for script in scripts])
    return envs.finished_groups()[0]


def test_advantages_follow_the_reported_rewards_but_never_favour_a_guess(declare):
    registry = declare(shop(SOLUTION, prompt=PROMPT))
    envs = eg.make_vec(registry, 3, group_size=3, report="manual", autoreset_mode="Disabled")
    group = one_group(envs, [FIND, CLOSE, "Done."], [CLOSE, "Done."], [FIND, FIND, "No."])
    assert np.sign(group.advantages).tolist() == [1, -1, -1]
    envs.report(group, [0.1, 0.9, 0.0])
    assert group.rewards.tolist() == [0.1, 0.9, 0.0]
    assert np.sign(group.advantages).tolist() == [-1, 0, -1]


def test_rounding_residue_gives_no_advantage(declare):
    envs = eg.make_vec(declare(shop(SOLUTION)), 2, group_size=2, report="manual", autoreset_mode="Disabled")
    group = one_group(envs, ["No."], ["No."])
    envs.report(group, [0.1 + 0.2, 0.3])
    assert not group.advantages.any()
    assert len(set(envs.scheduler.history(group.task)[0])) == 1
