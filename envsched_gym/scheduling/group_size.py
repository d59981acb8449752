"""The rule behind `group_size="auto"`."""

from collections.abc import Sequence

WAVE = 4
LARGEST = 8


def more_rollouts(rewards: Sequence[float | None]) -> int:
    """How many more rollouts a group gets, given its rewards so far (0 to 1, or None if unscored).

    It is asked with no rewards for the first wave, and again whenever a wave is back. 0 closes the group.
    A mixed group already has its gradient, and one with full marks has little to teach. Only a group that is
    flat below full marks goes on, since a rare success is what a hard task is learnt from.
    """
    if not rewards:
        return WAVE
    scored = {reward for reward in rewards if reward is not None}
    return WAVE if len(scored) == 1 and max(scored) < 1 and len(rewards) < LARGEST else 0
