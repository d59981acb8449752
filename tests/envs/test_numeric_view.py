import gymnasium as gym
import numpy as np
import orjson
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

import envsched_gym as eg
from envsched_gym.envs.numeric import survey
from envsched_gym.envs.numeric.situation import Situation
from tests.conftest import SHOP


def play(view, task, *labels):
    view.reset(options={"task": task})
    return [view.step(view.choices.index(label)) for label in labels][-1]


def test_a_call_is_the_tool_and_then_each_argument(shop):
    view = eg.NumericView(shop.make())
    lines = ["<open>", "P-17", "2", "<open>", "007", "1200", "<stop>"]
    rest = ["fast", "True", "<open>", "4 mill lane", "<stop>"]
    _, reward, terminated, _, info = play(view, "shop/nested", "catalogue", "order", *lines, *rest, "<reply>", "<stop>")
    assert (reward, terminated, info["task"], info["scored"]) == (1.0, True, "shop/nested", True)


def test_a_value_is_on_offer_only_once_it_was_seen(shop):
    view = eg.NumericView(shop.make())
    play(view, "shop/two_values", "<reply>")
    assert "Green Tea" not in view.choices
    play(view, "shop/two_values", "catalogue", "<reply>")
    assert {"Green Tea", "4.5", "P-17", "50", "2025-03-03"} <= set(view.choices)


def test_an_integer_parameter_is_offered_only_integers(shop):
    view = eg.NumericView(shop.make())
    play(view, "shop/free_text", "catalogue", "order", "<open>", "P-42")
    assert sorted(view.choices) == ["3", "50", "6"]


def test_observations_do_not_depend_on_the_solution(shop, tmp_path):
    (tmp_path / "shop.yaml").write_text(SHOP.read_text().replace("Green Tea, 4.50", "Plum Jam"))
    views = [eg.NumericView(each.make()) for each in (shop, eg.Registry.load(tmp_path))]
    one, other = (play(view, "shop/two_values", "catalogue", "<reply>")[0] for view in views)
    assert one.any()
    np.testing.assert_array_equal(one, other)


def test_tasks_that_need_arithmetic_are_left_out_with_the_reason(shop):
    left_out = eg.NumericView(shop.make()).left_out
    assert set(left_out) == {"shop/total", "shop/computed"}
    assert "count needs 12" in left_out["shop/computed"]


@pytest.mark.parametrize("curriculum", [False, True])
def test_reset_never_draws_a_task_that_is_left_out(shop, curriculum):
    env = eg.Curriculum(shop.make(), eg.Scheduler(shop, "uniform")) if curriculum else shop.make()
    view = eg.NumericView(env)
    drawn = {view.reset(seed=seed)[1]["task"] for seed in range(60)}
    assert drawn == {task.id for task in shop.tasks} - set(view.left_out)


def test_every_demonstration_wins_through_the_view(shop):
    view = eg.NumericView(shop.make())
    for task, demonstration in survey(shop.environments).demonstrations.items():
        view.reset(options={"task": task})
        assert [view.step(choice)[1] for choice in demonstration.choices][-1] == 1.0


def test_bundled_tasks_can_be_expressed():
    registry = eg.Registry.load("library", "bank")
    assert len(survey(registry.environments).demonstrations) >= 0.85 * sum(
        not task.is_a_conversation for task in registry.tasks
    )


@pytest.mark.parametrize(
    ("prompt", "values"),
    [
        ("Pay $1,200.50 (or 15%) by 2025-03-17, at 09:30.", {1200.5, 15, "2025-03-17", "09:30"}),
        ("Ask Ada Okafor's team, or ada@example.org!", {"Ada Okafor", "ada@example.org"}),
        ('Note "left at gate 3" on #W123 and “Zoë ß” on 02134.', {"left at gate 3", "#W123", "Zoë ß", "02134"}),
        ("Move three of them by -4.", {3, -4}),
    ],
)
def test_values_are_found_in_a_prompt(prompt, values):
    assert values <= set(Situation.opening("env", prompt, "", []).values)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab ", max_size=2), inner, max_size=3),
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.text(max_size=30), JSON)
def test_any_prompt_and_result_can_be_read(prompt, result):
    seen = Situation.opening("env", prompt, "", [])
    after = seen.after("tool", [], orjson.dumps(result).decode(), failed=False)
    assert set(seen.values) <= set(after.values)


def test_random_play_stays_in_the_spaces_and_ends(shop):
    view, rng = eg.NumericView(shop.make()), np.random.default_rng(0)
    for seed in range(20):
        observation, info = view.reset(seed=seed)
        over = False
        while not over:
            assert observation in view.observation_space
            assert info["action_mask"].sum() == view.action_masks().sum() == len(view.choices)
            observation, _, terminated, truncated, info = view.step(rng.choice(np.flatnonzero(view.action_masks())))
            over = terminated or truncated


def test_a_masked_action_fails_the_episode(shop):
    view = eg.NumericView(shop.make())
    view.reset(seed=0)
    assert view.step(100)[1:4] == (0.0, False, True)
    with pytest.raises(eg.UsageError, match="reset"):
        view.step(0)


@pytest.mark.filterwarnings("ignore:.*unwrapped")
def test_it_passes_gymnasiums_checker(starter):
    check_env(eg.NumericView(starter.make()), skip_render_check=True)


def test_it_works_in_the_vector_env(starter):
    envs = eg.make_vec(starter, 4, wrappers=[eg.NumericView])
    observations, _ = envs.reset(seed=0)
    assert observations in envs.observation_space
    assert np.array(envs.call("action_masks")).sum(axis=1).tolist() == [4] * 4  # three tools and the reply


def test_an_env_without_declared_tools_is_refused():
    with pytest.raises(eg.UsageError, match="declared tools"):
        eg.NumericView(gym.make("FrozenLake-v1"))


def test_tasks_that_the_view_cannot_express_are_never_picked(shop):
    left_out = eg.NumericView(shop.make()).left_out
    envs = eg.make_vec(shop, 64, wrappers=[eg.NumericView])
    single = eg.Curriculum(eg.NumericView(shop.make()), eg.Scheduler(shop))
    picked = {*envs.reset(seed=1)[1]["task"], *(single.reset()[1]["task"] for _ in range(64))}
    assert left_out.keys() & envs.scheduler.ids and not picked & left_out.keys()
