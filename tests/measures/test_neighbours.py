import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infolens as il
from infolens.information.measures.estimators.neighbours import neighbour_information
from infolens.information.measures.estimators.ranks import PairEstimator
from infolens.information.measures.kernels.sorting import sort_block
from infolens.information.measures.variables import Variable
from tests.measures.reference import distances, gaussian_pair, neighbour_nats

ROWS = 151
SHAPES = {
    "smooth": lambda v: v,
    "rounded": lambda v: np.round(v * 6),
    "coarse": np.round,
    "zero-inflated": lambda v: np.maximum(v, 0.5),
    "gaps": lambda v: np.where(v > 1, np.nan, v),
}


@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=50))
def test_sort_block_sorts(values):
    column = np.resize(values, 2**15)
    np.testing.assert_array_equal(column[sort_block(column[None])[1][0]], np.sort(column))


def test_sort_block_puts_the_missing_value_of_r_after_infinity():
    column = np.arange(40_000.0)
    column.view(np.uint64)[0], column[1] = 0x7FF00000000007A2, np.inf
    np.testing.assert_array_equal(sort_block(column[None])[0][0, -2:], [np.inf, np.nan])


def test_sort_block_sorts_values_that_differ_only_in_their_last_bits():
    column = np.append(1e10 + np.random.default_rng(0).normal(size=2**15), [-1, -np.nan, 0])
    np.testing.assert_array_equal(column[sort_block(column[None])[1][0]], np.sort(column))


@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "layout",
    ["a;b;", "a;p;", "p;a;", "ac;b;", "ac;p;", "a;b;c", "a;b;p", "a;p;c", "ap;b;", "p;q;a"],
)
def test_every_path_agrees_with_comparing_all_pairs(layout, shape, k):
    a, b = gaussian_pair(0.7, ROWS)
    c = a + np.random.default_rng(1).normal(size=ROWS)
    numbers = {"a": SHAPES[shape](a), "b": SHAPES[shape](b + 0.3), "c": SHAPES[shape](c)}
    levels = {"p": (b > 0).astype(int), "q": np.arange(ROWS) % 11}
    variables, matrices = [], []
    for part in layout.split(";"):
        block = np.reshape([numbers[name] for name in part if name in numbers], (-1, ROWS))
        codes = sum((levels[name] for name in part if name in levels), np.zeros(ROWS, int))
        variables.append(Variable(codes, block))
        matrices.append(distances(block, [codes], ROWS))
    assert neighbour_information(*variables, k) == pytest.approx(neighbour_nats(*matrices, k))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_mean_under_independence_is_zero_whatever_the_ties(shape):
    rng = np.random.default_rng(0)
    y = SHAPES[shape](rng.normal(size=100))
    block = rng.permuted(np.tile(SHAPES[shape](rng.normal(size=100)), (3000, 1)), axis=1)
    pairs = PairEstimator(100)
    for estimates in (
        pairs.numbers_with_number(block, y),
        pairs.numbers_with_classes(block, np.arange(100) % 40),
    ):
        assert abs(estimates.mean()) < 4 * estimates.std() / np.sqrt(len(block)) < 0.01


def test_a_column_scores_the_same_whichever_column_came_before():
    x, y = gaussian_pair(0.7, ROWS)
    classes, shared = (y > 0).astype(int), PairEstimator(ROWS)
    for shape in SHAPES.values():
        for block in (x[None], shape(x)[None]):
            alone = PairEstimator(ROWS).numbers_with_classes(block, classes)
            assert shared.numbers_with_classes(block, classes) == alone


@given(st.integers(0, 1000), st.sampled_from(list(SHAPES)), st.booleans())
def test_symmetry_and_invariance_to_monotone_maps_and_row_order(seed, shape, conditional):
    x, y = map(SHAPES[shape], gaussian_pair(0.7, 200, seed))
    rng = np.random.default_rng(seed + 1)
    z, order = rng.normal(size=200) if conditional else np.zeros(200), rng.permutation(200)
    expected = pytest.approx(il.mutual_information(x, y, z), abs=1e-12)
    assert il.mutual_information(y, x, z) == expected
    assert il.mutual_information(np.exp(x), y**3, z + 5) == expected
    assert il.mutual_information(x[order], y[order], z[order]) == expected
    if shape != "gaps":
        assert il.mutual_information(-x, y, z) == expected


def test_processing_adds_no_information_along_a_markov_chain():
    x, y = gaussian_pair(0.8, 3000)
    z = y + np.random.default_rng(1).normal(size=3000)
    assert il.mutual_information(x, z) < il.mutual_information(x, y)
    assert il.mutual_information(x, z, given=y) < 0.02
