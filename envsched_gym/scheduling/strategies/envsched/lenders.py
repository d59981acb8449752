"""The observed neighbours that lend each task their evidence, in one relation."""

import numpy as np

from envsched_gym.graph import Nearest
from envsched_gym.graph.vectors import Reals, blocks
from envsched_gym.scheduling.state.saved_arrays import Bools, Floats

NARROWEST_KERNEL = 0.05


class Lenders:
    """A task's kernel weights depend only on its neighbours, so they are worked out when those change."""

    def __init__(self, nearest: Nearest) -> None:
        self.nearest = nearest
        self.kernel = np.zeros((len(nearest.space.vectors), nearest.k))
        self._numbers = np.zeros(self.kernel.shape, np.int32)

    def include(self, observed: Bools) -> None:
        self.nearest.include(observed)
        changed = np.flatnonzero(self.nearest.changed)
        self.nearest.changed[changed] = False
        for block in blocks(len(changed), 8 * self.nearest.k):
            tasks = changed[block]
            numbers, similarities = self.nearest.neighbors(tasks)
            self._numbers[tasks] = np.maximum(numbers, 0)
            self.kernel[tasks] = _kernel(1 - similarities, numbers >= 0)

    def weighted_sums(self, tasks: slice, values: Floats) -> Floats:
        """For each of `tasks`, the kernel-weighted sum of its lenders' rows of `values`."""
        from scipy.sparse import csr_array

        kernel = self.kernel[tasks]
        starts = np.arange(len(kernel) + 1, dtype=np.int32) * self.nearest.k
        matrix = csr_array((kernel.ravel(), self._numbers[tasks].ravel(), starts), (len(kernel), len(values)))
        sums: Floats = matrix @ values
        return sums


def _kernel(distances: Reals, present: Bools) -> Floats:
    """A Gaussian as wide as each row's median distance. Rows ascend, and have their empty places last."""
    rows, count = np.arange(len(distances)), np.count_nonzero(present, axis=1)
    median = (distances[rows, (count - 1) // 2] + distances[rows, count // 2]) / 2
    weights: Floats = np.exp(distances**2 * (-0.5 / np.maximum(median, NARROWEST_KERNEL) ** 2)[:, None])
    return weights * present
