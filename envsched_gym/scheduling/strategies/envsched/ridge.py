"""Ridge regression on numeric features and an environment indicator, from running sums."""

import numpy as np

from envsched_gym.scheduling.state.saved_arrays import Floats, Ints, SavedArrays

PENALTY = 10.0


class Ridge:
    """The exact fit to all rows so far, with features standardised and the intercept unpenalised.

    A row is (1, features..., target). The indicators are solved for in closed form, so a fit costs one pass
    over the environments, however many rows there have been.
    """

    def __init__(self, memory: SavedArrays, features: int) -> None:
        self._moments: Floats = memory.shared("ridge_moments", np.zeros((features + 2, features + 2)))
        self._env_sums: Floats = memory.per_env("ridge_sums", 0.0, (features + 2,))

    @property
    def rows(self) -> int:
        return int(self._moments[0, 0])

    def add(self, envs: Ints, features: Floats, targets: Floats) -> None:
        rows = np.column_stack([np.ones(len(envs)), features, targets])
        self._moments += rows.T @ rows
        np.add.at(self._env_sums, envs, rows)

    def predict(self, envs: Ints, features: Floats) -> Floats:
        mean, square = self._moments[0, :-1] / self.rows, self._moments.diagonal()[:-1] / self.rows
        variance = square - mean**2
        used = np.flatnonzero(variance > 1e-12 * (1 + square))  # a constant feature contributes nothing
        penalties, used = np.diag([0, *PENALTY * variance[used]]), np.append(0, used)
        env_means = self._env_sums / (self._env_sums[:, :1] + PENALTY)
        moments = self._moments - self._env_sums.T @ env_means
        coefficients = np.linalg.solve(moments[np.ix_(used, used)] + penalties, moments[used, -1])
        rows = np.column_stack([np.ones(len(envs)), features])
        predictions: Floats = (rows - env_means[envs, :-1])[:, used] @ coefficients + env_means[envs, -1]
        return predictions
