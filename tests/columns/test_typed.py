import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from infolens import InputError
from infolens.columns.binning import discretise, joint_codes
from infolens.columns.typed import read_columns

ORDER = np.random.default_rng(0).permutation(200)
THREE = ORDER % 3


@pytest.mark.parametrize(
    "column",
    [
        THREE,
        THREE.astype(np.float16),
        THREE.astype(">i4"),
        (THREE * 100 - 100).astype(np.int8),
        THREE + 2**62,
        -THREE - 2**62,
        THREE.astype(np.uint64) + 2**63,
        [2**70 + int(level) for level in THREE],
        np.array(["a", "b", "c"])[THREE],
        np.array([b"a", b"b", b"c"])[THREE],
        [("a", 1, None)[level] for level in THREE],
        [(True, False, None)[level] for level in THREE],
        [(Decimal("0.1"), Decimal("0.2"), None)[level] for level in THREE],
        [datetime.date(2020, 1, 1 + level) for level in THREE],
        [datetime.time(1 + level) for level in THREE],
        pd.Series(THREE).replace(2, None).astype("Int64"),
        pd.Series(THREE, dtype="int64[pyarrow]"),
        pd.Categorical(THREE, categories=[5, 2, 1, 0]),
        pd.Series(pd.to_datetime(THREE, unit="D", utc=True)).mask(THREE == 2),
        pd.to_timedelta(THREE, unit="ns"),
        pd.period_range("2020", periods=3, freq="M")[THREE],
        pd.Series(THREE, dtype=pd.SparseDtype(int, 0)),
        np.ma.masked_array(ORDER * (THREE == 2) + THREE, THREE == 2),
        sparse.coo_array(THREE),
        sparse.csr_matrix(THREE[:, None]),
    ],
)
def test_three_values_are_three_levels_in_any_container(column):
    columns = read_columns(column)
    binned = discretise(columns)
    assert columns.discrete.all()
    assert binned.levels.tolist() == [3]
    assert len(set(zip(binned.codes[0], THREE, strict=True))) == 3


@pytest.mark.parametrize("dtype", [int, float])
def test_types_follow_the_values_and_not_the_dtype(dtype):
    counts = np.random.default_rng(0).poisson(100, 200)
    X = np.column_stack([THREE * 1000, counts, np.ones(200), ORDER]).astype(dtype)
    for columns in map(read_columns, (X, pd.DataFrame(X), sparse.csr_array(X), X.tolist())):
        assert columns.discrete.tolist() == [True, False, True, False]
        assert columns.constant.tolist() == [False, False, True, False]
        assert columns.identifier.tolist() == [False, False, False, True]


def test_identifiers_are_told_from_measurements():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "sampled rows": rng.permutation(500)[:200],
            "name": [f"person {row % 195}" for row in ORDER],
            "customerId": rng.integers(10**12, size=200),
            "paid": rng.integers(10**12, size=200),
            "height": rng.normal(size=200),
            "day": pd.to_datetime(ORDER, unit="D"),
            "second": pd.to_datetime(ORDER, unit="s"),
            "town": (ORDER % 50).astype(str),
        }
    )
    assert [note.subject for note in read_columns(frame).notes] == [
        "sampled rows, name, customerId"
    ]


def test_a_mostly_empty_column_of_names_is_no_identifier():
    assert read_columns(np.where(ORDER < 30, ORDER.astype(str), None)).usable.all()


def test_stray_fractions_among_zeros_are_continuous():
    X = np.column_stack([np.where(ORDER < 8, ORDER / 7, 0), THREE / 7])
    assert read_columns(sparse.csr_array(X)).discrete.tolist() == [False, True]


def test_one_value_with_gaps_is_no_constant():
    frame = pd.DataFrame({"flag": [1, None] * 5, "empty": None, "nan": np.nan, "same": "a"})
    assert read_columns(frame).constant.tolist() == [False, True, True, True]


def test_types_can_be_given_by_name_or_position():
    frame = pd.DataFrame({"row": ORDER, "three": THREE, "zip": ORDER % 50})
    columns = read_columns(frame, types={"row": "continuous", 2: "discrete"})
    assert columns.discrete.tolist() == [False, True, True]
    assert columns.usable.all()
    assert not read_columns(frame, types="continuous").discrete.any()


@pytest.mark.parametrize(
    ("data", "types", "cause"),
    [
        (np.empty((0, 3)), None, "no rows"),
        (pd.DataFrame(index=range(3)), None, "no columns"),
        (np.zeros((2, 2, 2)), None, r"shape \(2, 2, 2\)"),
        (np.where(np.arange(5000) == 1, np.inf, np.arange(5000) / 7), None, "infinite.*x0"),
        (pd.DataFrame({"a": "text", "b": [1, -np.inf]}), None, "infinite values, in b"),
        (sparse.csr_array([[0, np.inf]]), None, "infinite.*x1"),
        (np.array([1j, 2]), None, "complex"),
        (pd.Series([[1], [2]]), None, "lists"),
        (pd.DataFrame({"age": [1, 2]}), {"agee": "discrete"}, "Did you mean 'age'"),
        ([1, 2], "ordinal", "Unknown column type"),
        (["a", "b"], "continuous", "cannot be continuous"),
    ],
)
def test_unusable_columns_are_refused_by_cause(data, types, cause):
    with pytest.raises(InputError, match=cause):
        read_columns(data, types=types)


def test_arrays_are_neither_copied_nor_changed():
    X = np.column_stack([THREE + 5, THREE * 2]).astype(np.uint8)
    X.setflags(write=False)
    columns = read_columns(X)
    assert np.shares_memory(columns.matrix, X)
    assert discretise(columns).codes.tolist() == [THREE.tolist()] * 2


def test_large_integer_arrays_are_coded_as_their_floats_are():
    X = np.random.default_rng(0).integers(0, [2, 5, 300] * 100, size=(1100, 300)) * 3
    np.testing.assert_array_equal(*(discretise(read_columns(data)).codes for data in (X, X * 1.0)))


def test_quantile_bins_are_equal_and_a_heavy_tie_fills_its_own():
    X = np.column_stack([ORDER / 7, np.maximum(ORDER, 139) / 7, np.minimum(ORDER, 60) / 7])
    counts = [np.bincount(code).tolist() for code in discretise(read_columns(X), 4).codes]
    assert counts == [[50] * 4, [140, 20, 20, 20], [50, 10, 140]]


@given(st.lists(st.integers(0, 9) | st.none(), min_size=1, max_size=60), st.integers(2, 12))
def test_bins_keep_order_and_ties_and_leave_no_level_empty(values, bins):
    column = np.array(values, float)
    binned = discretise(read_columns(column, types="continuous"), bins)
    code, gaps = binned.codes[0].astype(int), np.isnan(column)
    assert set(code) == set(range(binned.levels[0]))
    assert binned.levels[0] <= bins + gaps.any()
    assert len(set(zip(values, code, strict=True))) == len(set(values))
    assert (np.diff(code[np.argsort(column)]) >= 0).all()
    assert not set(code[gaps]) & set(code[~gaps])


def test_the_rarest_of_very_many_levels_are_pooled_with_a_note():
    labels = np.concatenate([np.arange(300), np.tile(np.arange(45, 300), 2)]).astype(str)
    binned = discretise(read_columns(labels))
    assert np.bincount(binned.codes[0]).tolist() == [3] * 255 + [45]
    assert "pooled" in binned.notes[0].message


def test_joint_codes_do_not_overflow_on_many_columns():
    assert len(set(joint_codes(np.eye(100)))) == 100


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8])
@pytest.mark.parametrize("common", [0, 1])
def test_one_odd_row_among_many_makes_a_column_vary(dtype, common):
    X = np.full((1000, 2), common, dtype)
    X[1, 0] = -1 if dtype == np.int8 else 1 - common
    assert read_columns(X).constant.tolist() == [False, True]
