"""From what is declared about tasks to one vector per task and relation.

Each view of a task (its prompt, its tools, ...) is a TF-IDF vector. The views are weighted and folded into
one short dense vector, so that comparing tasks is a matrix product.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from envsched_gym.graph.vectors import Ints, Reals, blocks, lengths, rounded

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Key = TypeVar("Key", bound=Hashable)

_LITERALS = re.compile(
    r"(?P<_uuid>\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b)|(?P<_date>\b\d{4}-\d\d-\d\d\b)"
    r"|(?P<_number>\b\d+(?:[.,]\d+)*\b)|(?P<_code>\b[a-z]*\d[a-z\d]*\b)"
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]{{2,}}")


@dataclass(frozen=True, slots=True)
class TaskProfile:
    """What the graph knows of a task. Only `id` and `env` are required."""

    id: str
    env: str
    template: str = ""
    """Shared by the tasks that one declaration expands to. If empty, the task is its own template."""
    prompt: str = ""
    tools: tuple[str, ...] = ()
    """The tools that the solution uses."""
    columns: tuple[str, ...] = ()
    """What the solution touches, such as "read:members.email"."""
    verifier: str = ""
    """A text that describes the checks."""
    topology: tuple[str, ...] = ()
    """Tokens that name no domain, such as "stage:lookup", "edge:lookup>report" and "calls:3"."""
    parts: tuple[str, ...] = ()
    """The ids of the tasks that it chains. Those in the pool are its nearest neighbours."""


class View(NamedTuple):
    field: str
    weight: float
    terms: Callable[[Any], Iterable[str]] = tuple


def text_terms(text: str) -> list[str]:
    """Words and pairs of words. Of ids, dates and numbers, which vary by row, only the type stays."""
    words = _WORD.findall(_LITERALS.sub(lambda match: f" {match.lastgroup} ", text.lower()))
    return words + list(map(" ".join, pairwise(words)))


WITHIN_VIEWS = (
    View("topology", 0.2),
    View("tools", 0.15),
    View("columns", 0.1),
    View("verifier", 0.15, text_terms),
    View("prompt", 0.4, text_terms),
)
CROSS_VIEWS = (View("topology", 1.0),)


def embed(profiles: Sequence[TaskProfile], views: Sequence[View], width: int) -> Reals:
    """Vectors whose dot product estimates the weighted mean of the views' cosines.

    A task's empty views take no weight. The estimate is exact while the terms fit in `width`.
    """
    vectors = np.zeros((len(profiles), width), np.float32)
    shared, total = np.zeros((2, len(profiles), 1))
    used = 0
    for view in views:
        documents, document_of = numbered(getattr(profile, view.field) for profile in profiles)
        weights, has_terms = _tf_idf([view.terms(each) for each in documents], np.bincount(document_of))
        folded = weights @ _folding(weights.shape[1], used, width) * view.weight**0.5
        for rows in blocks(*vectors.shape):
            vectors[rows] += folded[document_of[rows]].toarray()
        shared[:, 0] += view.weight * weights.power(2).sum(axis=1)[document_of]
        total[:, 0] += view.weight * has_terms[document_of]
        used += weights.shape[1]
    vectors = np.ascontiguousarray(vectors[:, : max(used, 1)])
    true_length = np.sqrt(shared / np.where(total > 0, total, 1))
    for rows in blocks(*vectors.shape):
        vectors[rows] = rounded(vectors[rows] * (true_length[rows] / lengths(vectors[rows])), np.float32)
    return vectors


def numbered(values: Iterable[Key]) -> tuple[list[Key], Ints]:
    """The distinct values in order of appearance, and each value's position among them."""
    numbers: dict[Key, int] = {}
    index = np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int64)
    return list(numbers), index


def _tf_idf(documents: Sequence[Any], copies: Ints) -> "tuple[csr_array, Ints]":
    """Weights per document and term, commonest term first, and whether each document has any term.

    A term that only one task has counts towards that task's length. It then goes, as it can match nothing.
    """
    from scipy.sparse import csr_array

    terms, columns = numbered(chain.from_iterable(documents))
    starts = np.cumsum([0, *map(len, documents)])
    weights = csr_array((np.ones(len(columns)), columns, starts), shape=(len(documents), len(terms)))
    weights.sum_duplicates()
    sizes = np.diff(weights.indptr)
    frequency = np.bincount(weights.indices, copies.repeat(sizes), len(terms))
    idf = 1 + np.log((1 + copies.sum()) / (1 + frequency))
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    weights.data /= np.sqrt(weights.power(2).sum(axis=1)).repeat(sizes)
    kept = sorted(np.flatnonzero(frequency > 1).tolist(), key=lambda term: (-frequency[term], terms[term]))
    return weights[:, kept], np.sign(sizes)


def _folding(terms: int, first: int, width: int) -> "csr_array":
    """Deals terms to the columns in turn, with random signs so that those in one column cancel on average."""
    from scipy.sparse import csr_array

    signs = np.random.default_rng(first).choice([-1.0, 1.0], terms)
    return csr_array((signs, (first + np.arange(terms)) % width, np.arange(terms + 1)), shape=(terms, width))
