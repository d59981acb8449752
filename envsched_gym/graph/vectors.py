"""Feature vectors whose dot products are free of rounding.

Entries are rounded to half of the float's bits, so every product and partial sum is exact. A similarity is
then the same number whatever the block shape, BLAS or thread count: equal tasks tie exactly, and neighbours
that are rebuilt after a resume are those that were found step by step.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from envsched_gym.errors import UsageError

Reals = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]

BLOCK = 1 << 18
"""Array elements to work on at a time, so that temporaries stay in the processor's cache."""
DOUBLE_PRECISION_LIMIT = 1 << 21
"""Up to this many entries, given vectors keep cosines to about 1e-8. Larger ones keep them to about 2e-4."""


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Cut `rows` rows into slices of about `BLOCK` elements."""
    height = max(1, BLOCK // max(width, 1))
    return (slice(start, start + height) for start in range(0, rows, height))


def split_by(labels: Ints, count: int = 0) -> list[Ints]:
    """For each label from 0 up, the ascending positions that hold it."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels, minlength=count).cumsum()[:-1])


def rounded(vectors: Reals, dtype: type[np.floating[Any]]) -> Reals:
    """Rows of length at most 1, rounded so that their dot products are exact in `dtype`."""
    scale = 2.0 ** (np.finfo(dtype).nmant // 2)
    on_grid: Reals = np.rint(vectors * scale) / scale + 0.0  # + 0.0 turns -0.0 into 0.0
    return on_grid.astype(dtype, copy=False)


def lengths(vectors: Reals) -> Reals:
    """Each row's length, as a column. A row of zeros gives 1, so that it can be divided by."""
    squares = np.einsum("ij,ij->i", vectors, vectors)
    return np.sqrt(np.where(squares > 0, squares, 1))[:, None]


def read_vectors(name: str, given: ArrayLike, ids: list[str]) -> Reals:
    """A user's vectors, checked, scaled to length 1 and rounded. `given` is left as it is."""
    matrix = _as_matrix(name, given, len(ids))
    dtype = np.float64 if matrix.size <= DOUBLE_PRECISION_LIMIT else np.float32
    vectors = np.empty(matrix.shape, dtype)
    for rows in blocks(*matrix.shape):
        block = matrix[rows].astype(np.float64)
        peak = np.abs(block).max(axis=1, keepdims=True)
        if not np.isfinite(peak).all():
            task = ids[rows.start + int(np.isfinite(peak).argmin())]
            raise UsageError(f"The {name} vector of task {task!r} holds NaN or infinity. Use finite numbers.")
        block /= np.where(peak > 0, peak, 1)  # or else the squares could overflow
        vectors[rows] = rounded(block / lengths(block), dtype)
    return vectors


def _as_matrix(name: str, given: ArrayLike, tasks: int) -> NDArray[Any]:
    wanted = f"{name} must be a dense matrix of numbers with one row for each of the {tasks} tasks"
    try:
        matrix = np.asarray(given)
    except ValueError as error:
        raise UsageError(f"{wanted}, but its rows differ in length.") from error
    if matrix.dtype.kind not in "biuf":
        raise UsageError(f"{wanted}, but it is a {type(given).__name__} of {matrix.dtype.name}.")
    if matrix.ndim != 2 or len(matrix) != tasks or (tasks and not matrix.size):
        raise UsageError(f"{wanted}, but its shape is {matrix.shape}.")
    return matrix
