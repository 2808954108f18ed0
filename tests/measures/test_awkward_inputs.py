"""Inputs on which estimators of information commonly go wrong without a word."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.integrate import quad
from scipy.stats import norm

import infolens as il
from tests.measures.reference import gaussian_bits, gaussian_pair

pytestmark = pytest.mark.filterwarnings("error")

X, Y = gaussian_pair(0.8, 5000)
CLASSES = np.arange(5000) % 2


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(params=["mutual_information", "feature_information"])
def bits(request):
    """Both ways to score one column."""
    return lambda x, y: np.asarray(getattr(il, request.param)(x, y)).item()


def test_a_rare_class_bounds_the_information(bits, rng):
    y = np.arange(100_000) < 20
    assert bits(np.full(100_000, 3.7), y) == 0
    assert bits(rng.normal(size=100_000) + 100 * y, y) == pytest.approx(il.entropy(y), rel=0.05)
    assert bits(y, y) <= il.entropy(y) + 1e-15


def test_many_small_classes_do_not_make_noise_informative(rng):
    y = np.arange(1000) // 5
    table = il.rank_features(np.c_[np.ones(1000), rng.integers(2, size=(1000, 10)), X[:1000]], y)
    assert table.information.mean() < 0.02
    assert (table.q_value > 0.05).all()
    assert il.mutual_information(rng.integers(2, size=1000), y) < 0.05


@pytest.mark.parametrize("y", [Y, Y > 0])
def test_identical_columns_and_calls_give_identical_scores(y):
    table = np.c_[X.round(1), X.round(1), X > 2.5, X > 2.5]
    ranking = il.rank_features(table, y)
    assert len(ranking.drop(columns="name").drop_duplicates()) == 2
    pd.testing.assert_frame_equal(ranking, il.rank_features(table, y), check_exact=True)


@pytest.mark.parametrize("x", [X, X * 1000, X + 1e10, np.r_[1e6, X[1:]], np.exp(X), X * 1e-200])
def test_scale_offset_outliers_and_skew_change_nothing(bits, x):
    assert bits(x, Y) == pytest.approx(gaussian_bits(0.8), abs=0.04)


@pytest.mark.parametrize("steps", [1, 10, 1000])
def test_dtype_and_sides_change_nothing(bits, steps):
    x = np.round(X * steps)
    assert bits(x.astype(int), Y) == bits(x, Y) == pytest.approx(il.mutual_information(Y, x))


def test_a_shifted_class_given_once_or_twice(bits):
    def density(value):
        return (norm.pdf(value - 1) + norm.pdf(value + 1)) / 2

    mixture = quad(lambda value: -density(value) * np.log2(density(value)), -12, 12)[0]
    x = 2 * CLASSES - 1 + X
    assert bits(x, CLASSES) == pytest.approx(mixture - norm.entropy() / np.log(2), abs=0.03)
    assert il.mutual_information(np.c_[x, x], CLASSES) == pytest.approx(bits(x, CLASSES))


@pytest.mark.parametrize("y", [Y, CLASSES, np.maximum(Y, 0.5)])
def test_zero_inflated_noise_tells_nothing(bits, rng, y):
    assert bits(rng.exponential(size=5000) * (rng.random(5000) < 0.3), y) < 0.015


def test_identifiers_are_set_aside_with_a_note(rng):
    rows = rng.permutation(5000)
    frame = pd.DataFrame({"row": rows, "name": [f"n{row}" for row in rows], "noise": X})
    with pytest.warns(il.InfolensWarning, match="row, name: set aside as an identifier"):
        table = il.rank_features(frame, CLASSES)
    assert table.name.tolist() == ["noise", "row", "name"]
    assert table.information.tolist()[1:] == [0, 0]
    with pytest.warns(il.InfolensWarning, match="identifier"):
        assert il.mutual_information(frame.name, CLASSES) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("y", [X, -np.exp(X), X**2])
def test_a_function_of_a_continuous_column_is_flagged(bits, y):
    with pytest.warns(il.InfolensWarning, match="deterministic"):
        bits(X, y)


@pytest.mark.parametrize("estimator", ["auto", "gaussian", "parzen"])
@pytest.mark.parametrize("x", [X[:500], np.maximum(X[:500], 0)])
def test_every_estimator_flags_a_column_against_itself(estimator, x):
    with pytest.warns(il.InfolensWarning, match="deterministic"):
        il.mutual_information(x, x, estimator=estimator)


def test_ten_gaussian_pairs_taken_jointly():
    with pytest.warns(il.InfolensWarning, match="unreliable"):
        estimate = il.mutual_information(*gaussian_pair(0.6, (2000, 10)))
    assert estimate == pytest.approx(10 * gaussian_bits(0.6), rel=0.1)


def test_exclusive_or(rng):
    a, b = rng.integers(2, size=(2, 2000))
    assert il.mutual_information(a, a ^ b) == pytest.approx(0, abs=0.003)
    assert il.mutual_information(a, a ^ b, given=b) == pytest.approx(1, abs=0.003)


def test_every_kind_of_column_and_every_kind_of_gap_carries_information(rng):
    is_set = CLASSES == 1
    days = pd.Series(pd.to_datetime(rng.integers(1000, size=5000), unit="D"))
    frame = pd.DataFrame(
        {
            "text": np.where(is_set, "yes", "no"),
            "category": pd.Categorical(CLASSES),
            "boolean": is_set,
            "date": days + pd.to_timedelta(CLASSES * 2000, unit="D"),
            "missing number": np.where(is_set, np.nan, X),
            "missing text": np.where(is_set, None, "same"),
            "missing date": days.mask(is_set),
        }
    )
    np.testing.assert_allclose(il.feature_information(frame, CLASSES), 1, atol=0.01)
    for name in frame:
        assert il.mutual_information(frame[name], CLASSES) == pytest.approx(1, abs=0.01)


def test_sparse_noise_is_scored_without_making_it_dense(rng):
    matrix = sparse.random_array((5000, 1000), density=0.01, random_state=rng, format="csr")
    il.feature_information(matrix[:, :50], CLASSES)  # compiles outside the measurement
    tracemalloc.start()
    scores = il.feature_information(matrix, CLASSES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores.max() < 0.01
    assert peak < 5000 * 1000 * 8 / 3


@pytest.mark.parametrize("function", [il.feature_information, il.rank_features])
@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (X[:30], [f"class {row}" for row in range(30)], "own class"),
        (X[:30], ["a"] * 30, "one class"),
        ([], [], "no rows"),
        (X[:30], CLASSES[:20], "X has 30 rows and y has 20"),
        ([1, 2, np.inf, 4], [0, 1, 0, 1], "infinite"),
        ([1, 2, 3, 4], [0.5, 1, np.inf, 1], "infinite"),
        (X[:30], np.c_[X, Y][:30], "one target"),
    ],
)
def test_unusable_tasks_are_refused_by_cause(function, x, y, cause):
    with pytest.raises(il.InputError, match=cause):
        function(x, y)


def test_variables_of_different_lengths_are_refused():
    with pytest.raises(il.InputError, match="y has 5,000 rows, given has 3 rows"):
        il.mutual_information(X, Y, given=[1, 2, 3])


def test_rows_are_matched_by_position(bits):
    assert bits(pd.DataFrame({"x": X}, index=range(1000, 6000)), pd.Series(Y)) == bits(X, Y)
