"""The rule behind `group_size="auto"`."""

from collections.abc import Sequence


def more_rollouts(rewards: Sequence[float | None]) -> int:
    """How many more rollouts a group gets, given its rewards so far (0 to 1, or None if unscored).

    It is asked with no rewards for the first wave, and again whenever a wave is back. 0 closes the group.
    """
    if not rewards:
        return 4
    mixed = len({reward for reward in rewards if reward is not None}) > 1
    return 8 - len(rewards) if mixed else 0
