"""Online logistic regressions that forecast a task's next group."""

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Floats, Ints, SavedArrays
from envsched_gym.scheduling.strategies.plus.record import STATES, Labels

REMEMBERED_GROUPS, REMEMBERED_STEPS = 1280, 10
"""Results fade over whichever is longer."""
LEAST_CURVATURE = 0.02
FIRST_GUESS = Labels(
    signal=np.array([0, -1.5, -1.5, 1]), mean=np.array([0, -2, 2, 0]), spread=np.array([-0.5, -2, -2, 0.3])
)
"""Log-odds by state, before anything is learnt."""


class OnlineForecast:
    """One regression per label and state, refitted by a Newton step on fading sums after every step.

    This is where the weight of each relation is learnt: one that predicts nothing gets none.
    """

    def __init__(self, memory: SavedArrays, features: int) -> None:
        shape = len(Labels._fields), len(STATES), features
        self._prior = np.zeros(shape)
        self._prior[..., 0] = FIRST_GUESS
        self._prior[1, :, 3] = self._prior[2, :, 4] = 1  # the next mean and spread start out like the latest
        self.weights: Floats = memory.shared("weights", self._prior)
        self._curvature = memory.shared("curvature", np.zeros((*shape, features)))
        self._pull = memory.shared("pull", np.zeros(shape))

    def predict(self, states: Ints, features: Floats) -> Labels:
        """`features` has a row per feature and a column per task."""
        return Labels(*_logistic(self._log_odds(states, features)))

    def learn(self, states: Ints, features: Floats, labels: Labels) -> None:
        log_odds = self._log_odds(states, features)
        expected = _logistic(log_odds)
        slope = np.maximum(expected * (1 - expected), LEAST_CURVATURE)
        in_state = states == np.array(STATES)[:, None]
        kept = np.exp(-min(len(states) / REMEMBERED_GROUPS, 1 / REMEMBERED_STEPS))
        self._curvature *= kept
        self._curvature += ((slope[:, None] * in_state)[:, :, None] * features) @ features.T
        self._pull *= kept
        self._pull += ((slope * log_odds + labels - expected)[:, None] * in_state) @ features.T
        ridge = np.eye(len(features))
        self.weights[:] = np.linalg.solve(self._curvature + ridge, (self._pull + self._prior)[..., None])[..., 0]

    def _log_odds(self, states: Ints, features: Floats) -> Floats:
        in_every_state = (self.weights.reshape(-1, len(features)) @ features).reshape(len(self.weights), -1)
        return in_every_state.take(states * len(states) + np.arange(len(states)), 1)


def _logistic(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -12, 12)))
    return chances
