"""What a talk with a simulated user earns, with plain functions as users."""

import pickle
import threading

import pytest

import envsched_gym as eg
from tests.chat.talks import CLOSING, SECRET, briefed, saying
from tests.helpers import CLOSE, call, play, run_command

GET = call("get", order_id="W-101")
ASKED = "solution: [{get: {order_id: W-101}, as: order}]", "answer: $order.total"


def talk(declare, text, *actions, opening="What is the total of W-101?", answer="Go on."):
    """The user leaves at the last reply."""
    replies = sum(isinstance(each, str) for each in actions)
    return play(declare(text, user=saying(opening, *[answer] * (replies - 1))), *actions)


@pytest.mark.parametrize("line", ["prompt: Hi.", "asks: true", "then: [{prompt: More.}]"])
def test_a_brief_excludes_a_script(refusal, line):
    assert f"`{line.partition(':')[0]}` cannot stand beside `user`" in refusal(briefed(CLOSE, line))


def test_a_user_must_be_callable(declare):
    with pytest.raises(eg.UsageError, match="user must be"):
        declare(briefed(), user="a model")


@pytest.mark.parametrize(
    ("replies", "reward"),
    [
        (["It is 33.", "You are welcome."], 1),
        (["One moment.", "The total of W-101 is $33.", "As I said, 33."], 1),
        (["Do you mean the one for 33 or the one for 62?", "It is 33."], 1),
        (["One moment.", "Goodbye."], 0),
        (["It is 62.", "It is 33."], 0),
        (["It is 33.", "It is 62."], 0),
        (["62", "33", "70"], 0),
        (["It is 33.", "It is 62. Shall I go on?"], 0),
        (["It is 33, not 62.", "It is 62, not 33."], 0),
    ],
)
def test_any_reply_may_give_the_answer_but_none_a_rival(declare, replies, reward):
    assert talk(declare, briefed(*ASKED), GET, *replies).reward == reward


def test_a_rival_stays_one_if_the_user_repeats_it(declare):
    assert talk(declare, briefed(*ASKED), GET, "It is 62.", "It is 33.", answer="62, really?").reward == 0


def test_strict_answers_cannot_be_spread_either(declare):
    text = briefed(*ASKED, "strict: true")
    assert [talk(declare, text, GET, first, "33").reward for first in ("One moment.", "62")] == [1, 0]


@pytest.mark.parametrize("reply", [" ", '<tool_response>{"ok": true}</tool_response>'])
def test_a_blank_or_imitated_reply_fails_at_once(declare, reply):
    last = play(declare(briefed(), user=saying("Close W-101.", "What?")), CLOSING, reply)
    assert (last.terminated, last.reward, last.info["scored"]) == (True, 0, True)


def test_a_failure_may_be_reported_only_before_the_change(declare):
    sorry = "Sorry, I could not do that. Nothing was changed."
    assert talk(declare, briefed(), sorry, CLOSING, "Done.").reward == 1
    assert talk(declare, briefed(), CLOSING, sorry, "Goodbye.").reward == 0


def test_one_refusal_is_enough(declare):
    text = briefed("refuses: true")
    assert [talk(declare, text, first, "Goodbye.").reward for first in ("I cannot do that.", "Hello.")] == [1, 0]


@pytest.mark.parametrize(
    ("actions", "is_a_guess"),
    [(["Which?", CLOSING, "Done."], False), ([CLOSING, "Done."], True), ([CLOSING, "Done.", "Goodbye."], True)],
)
def test_a_key_is_seen_only_once_the_user_has_said_it(declare, actions, is_a_guess):
    last = talk(declare, briefed(), *actions, opening="Close my order.", answer="It is W-101.")
    assert (last.reward, "guessed" in last.info) == (1, is_a_guess)


def test_given_calls_are_no_guesses(declare):
    registry = declare(briefed(), user=saying("Close my order."))
    episode = registry.environments["shop"].start(eg.Start(registry.tasks[0], given=1))
    assert episode.step("Done.").verdict.paid == 1


def test_max_steps_counts_for_each_turn(declare):
    text = briefed() + "max_steps: 2\n"
    assert talk(declare, text, GET, "Sure?", CLOSING, "Done.").reward == 1
    assert play(declare(text, user=saying("Close W-101.", "Yes.")), "Sure?", GET, CLOSING).truncated


def test_functions_are_called_at_once(declare):
    barrier = threading.Barrier(40)

    def user(brief, messages):
        barrier.wait(10)
        return None if messages else "Close W-101."

    envs = eg.make_vec(declare(briefed(), user=user), 40)
    envs.reset()
    envs.step([CLOSING] * 40)
    assert envs.step(["Done."] * 40)[1].tolist() == [1] * 40


def test_a_function_that_raises_is_unscored_and_not_quoted(declare):
    def user(brief, messages):
        return {}[brief] if messages else "Hi."

    assert play(declare(briefed(), user=user), "Yes?").info["verdict"] == "Unscored: the user failed (KeyError)."


def test_copies_and_snapshots_keep_the_talk_and_finish_ends_it(declare):
    registry = declare(briefed(*ASKED), user=saying("What is the total of W-101?", "Oh.", "Oh."))
    episode, other = (registry.environments["shop"].start(registry.tasks[0]) for _ in range(2))
    episode.step(GET)
    early = episode.copy()
    episode.step("It is 33.")
    other.restore(pickle.loads(pickle.dumps(episode.snapshot())))
    assert [each.finish("Goodbye.").reward for each in (early, episode.copy(), other)] == [0, 1, 1]


def test_check_audit_and_show_need_no_user(declare, tmp_path, capsys, monkeypatch):
    declare(briefed(CLOSE, "mentions: [W-101]", "derived: [status]"))
    status, output = run_command(capsys, monkeypatch, "check", tmp_path)
    assert (status, "could not have seen" in output) == (0, False)
    assert run_command(capsys, monkeypatch, "audit", tmp_path)[0] == 0
    assert SECRET in run_command(capsys, monkeypatch, "show", "shop/t", tmp_path)[1]


def test_the_numeric_view_leaves_them_out(declare):
    env = eg.NumericView(declare(f"{briefed()}  plain:\n    prompt: Set W-101 to closed.\n    {CLOSE}\n").make())
    assert list(env.left_out) == ["shop/t"]
    assert {env.reset(seed=seed)[1]["task"] for seed in range(8)} == {"shop/plain"}
