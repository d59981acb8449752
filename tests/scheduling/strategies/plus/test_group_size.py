"""The rule behind `group_size="auto"`."""

import pytest

from envsched_gym.scheduling.groups import more_rollouts


@pytest.mark.parametrize("rewards", [[], [0, 0, 0, 0], [0.5] * 4, [0, None, 0, None]])
def test_a_new_group_and_one_that_is_flat_below_full_marks_get_a_wave(rewards):
    assert more_rollouts(rewards) == 4


@pytest.mark.parametrize("rewards", [[0, 1, 0, 0], [0.2, 0.3, 0.2, 0.2], [1] * 4, [0] * 8, [None] * 4])
def test_a_group_that_is_mixed_perfect_full_or_unscored_is_closed(rewards):
    assert more_rollouts(rewards) == 0
