import numpy as np
import pytest

import envsched_gym as eg

GOOD = {"ids": ["a", "b", "c"], "envs": ["x", "x", "y"], "within": np.eye(3), "cross": np.ones((3, 2))}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ids": ["a", "b", "a"]}, "'a' is used 2 times"),
        ({"ids": "abc"}, "ids must be a list"),
        ({"envs": ["x", "y"]}, "3 ids but 2 envs"),
        ({"templates": ["t"]}, "3 ids but 1 templates"),
        ({"within": np.ones((2, 3))}, r"within must be .* shape is \(2, 3\)"),
        ({"within": np.ones(3)}, r"shape is \(3,\)"),
        ({"within": np.ones((3, 0))}, r"shape is \(3, 0\)"),
        ({"cross": [[1], [1, 2], [3]]}, "cross must be .* rows differ in length"),
        ({"cross": [["1"], ["2"], ["3"]]}, "matrix of numbers"),
        ({"cross": None}, "NoneType"),
        ({"cross": [[1], [np.nan], [1]]}, "cross vector of task 'b' holds NaN"),
        ({"within": [[1], [1], [np.inf]]}, "within vector of task 'c'"),
        ({"ids": [], "envs": [], "within": np.ones((0, 2)), "cross": np.ones((0, 2))}, "no tasks"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(eg.UsageError, match=message):
        eg.TaskGraph.from_vectors(**GOOD | change)


def test_a_misspelt_relation_gets_a_suggestion():
    with pytest.raises(eg.UsageError, match="Did you mean 'cross_env'"):
        eg.TaskGraph.from_vectors(**GOOD).neighbors("cross", 3)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_similarity_is_the_cosine_and_never_negative(scale):
    vectors = np.array([[1, 0], [3, 4], [-1, 0], [0, 0]]) * float(scale)
    neighbors, similarities = eg.TaskGraph.from_vectors(list("abcd"), ["x"] * 4, vectors, vectors).neighbors(
        "within_env", 4
    )
    assert neighbors[0, 0] == 1 and neighbors[0, 3] == -1
    assert similarities[0] == pytest.approx([0.6, 0, 0, 0], abs=1e-6)
    assert not similarities[3].any()


def test_the_callers_arrays_are_neither_changed_nor_kept():
    vectors = np.asfortranarray(np.full((3, 2), 5.0))
    graph = eg.TaskGraph.from_vectors(**GOOD | {"within": vectors})
    assert (vectors == 5).all()
    vectors[0] = [1, -1]
    assert graph.neighbors("within_env", 1)[1][0] == pytest.approx(1)


def test_each_task_is_its_own_template_unless_told():
    assert eg.TaskGraph.from_vectors(**GOOD).template_index.tolist() == [0, 1, 2]
    graph = eg.TaskGraph.from_vectors(**GOOD, templates=["t", "t", "u"])
    assert (graph.template_names, graph.template_index.tolist()) == (["t", "u"], [0, 0, 1])
