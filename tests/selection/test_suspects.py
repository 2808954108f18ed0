import numpy as np
import pandas as pd
import pytest

from infolens.columns.typed import read_columns
from infolens.information.measures.targets import read_target
from infolens.selection.copies import find_copies
from infolens.selection.pairs import redundancy_matrix, strongest_interactions
from infolens.selection.problem import SelectionProblem
from infolens.selection.suspects import find_leaks


def problem_of(columns, y):
    return SelectionProblem(
        read_columns(pd.DataFrame(dict(enumerate(columns)))), read_target(y, len(y))
    )


def test_copies_keep_the_levels_or_the_order():
    rng = np.random.default_rng(0)
    x, k = np.where(rng.random(200) < 0.1, np.nan, rng.normal(size=200)), rng.integers(0, 3, 200)
    columns = problem_of([x, k, 5 - 2 * x, (k + 1) % 3, x**2, k > 0], k).columns
    assert find_copies(columns, range(6)) == {2: 0, 3: 1}


def test_leaks_of_a_number():
    y, noise = np.random.default_rng(0).normal(size=(2, 500))
    assert find_leaks(problem_of([y + noise / 3, np.exp(-y), y.round(2), y > 0], y)) == [1, 2]


def test_leaks_of_a_rare_class_in_sorted_rows():
    rng = np.random.default_rng(0)
    y = np.arange(5000) < 30
    score, coin = y + rng.random(5000), rng.integers(0, 2, 5000)
    assert find_leaks(problem_of([coin, score, y | (rng.random(5000) < 0.1), ~y], y)) == [1, 3]


def test_a_leak_of_many_small_classes():
    y = np.arange(1000) % 200
    assert find_leaks(problem_of([y % 7, [f"name {label}" for label in y]], y)) == [1]


def test_redundancy_is_the_information_between_columns():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 500)
    matrix = redundancy_matrix(problem_of([a, b, 2 * a + b], a), np.arange(3)) / np.log(2)
    assert matrix == pytest.approx(np.array([[1, 0, 1], [0, 1, 1], [1, 1, 2]]), abs=0.005)


def test_only_real_interactions_are_listed():
    X = np.random.default_rng(0).integers(0, 2, (8, 2000))
    (pair,) = strongest_interactions(problem_of(X, (X[2] ^ X[5]) + 2 * X[0]), np.arange(8), 5)
    assert (pair.first, pair.second) == (2, 5)
    assert [pair.information, pair.synergy] == pytest.approx([np.log(2)] * 2, abs=0.01)
