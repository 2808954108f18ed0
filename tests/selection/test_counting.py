from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from infolens.columns.typed import read_columns
from infolens.selection.counting import counter as counting
from infolens.selection.counting.counter import Counter
from infolens.selection.counting.stores import (
    ByteStore,
    PlaneStore,
    SparseStore,
    as_bytes,
    store_columns,
)
from tests.selection.reference import information

LN2 = np.log(2)
LAYOUTS = {
    "rows of bytes": lambda X: X.astype(np.int8) - 1,
    "columns of bytes": lambda X: np.asfortranarray(X.astype(np.uint8)),
    "floats": lambda X: X / 3,
    "sparse": sparse.csr_array,
}


def counter_of(X, y, n_jobs=None):
    return Counter(store_columns(read_columns(X), None, y.max() + 1)[0], y, n_jobs)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(st.integers(0, 999), st.sampled_from([30, 64, 65, 200, 1100]), st.integers(2, 9))
def test_every_store_gives_the_reference_information(layout, seed, rows, levels):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, levels, (rows, 3)), rng.integers(0, 3, rows)
    counter = counter_of(LAYOUTS[layout](X), y)
    measured = counter.information(np.array([2, 0]), given=counter.store.column(1)) / LN2
    assert measured == pytest.approx([information(X[:, j], y, X[:, 1]) for j in (2, 0)], abs=1e-9)


@pytest.mark.parametrize(
    ("X", "store"),
    [
        (np.arange(400).reshape(200, 2) % 3 == 0, PlaneStore),
        (np.arange(400).reshape(200, 2) % 13, ByteStore),
        (sparse.eye_array(200), SparseStore),
    ],
)
def test_the_store_suits_the_table(X, store):
    assert isinstance(counter_of(X, np.arange(200) % 2).store, store)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("rare", [-3, 2, 9])
def test_a_level_that_the_glance_misses_is_still_counted(order, rare):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 2, (640, 5)).astype(np.int8, order=order), np.arange(640) % 2
    X[[1, 3, 5], -1] = rare
    measured = counter_of(X, y).information(np.array([4]))
    assert measured / LN2 == pytest.approx(information(X[:, -1], y))


def test_a_table_wider_than_one_strip():
    X, y = np.random.default_rng(0).integers(0, 3, (70, 2**14 + 3), np.int8), np.arange(70) % 2
    store = counter_of(X, y).store
    assert all(np.array_equal(store.column(j), X[:, j]) for j in range(2**14 - 2, 2**14 + 3))


@pytest.mark.parametrize("odd", [0.5, 128, -129, np.nan, 256])
def test_only_small_whole_numbers_are_narrowed(odd):
    X = np.arange(10_000.0).reshape(100, 100) % 200 - 100
    assert as_bytes(X).dtype == np.int8
    assert np.array_equal(as_bytes(X.T), X.T)
    X[-1, -1] = odd
    assert as_bytes(X) is X


def test_the_chance_level_is_the_mean_over_all_shuffles():
    x, y = np.array([0, 0, 1, 1, 1, 2, 2]), np.array([0, 1, 0, 0, 1, 2, 0])
    mean = np.mean([information(np.array(shuffled), y) for shuffled in set(permutations(x))])
    evidence = counter_of(x[:, None], y).evidence(np.array([0]))
    assert evidence.mean / (2 * len(y) * LN2) == pytest.approx(mean)


def test_the_chance_level_of_a_large_table_is_its_degrees_of_freedom():
    x, y, z = np.random.default_rng(0).integers(0, [[4], [3], [2]], (3, 20_000))
    evidence = counter_of(x[:, None], y).evidence(np.array([0]), given=z)
    assert evidence.mean == pytest.approx(3 * 2 * 2, rel=0.005)


@pytest.mark.parametrize(("rows", "levels", "classes"), [(1000, 2, 2), (400, 10, 100), (90, 5, 3)])
def test_p_values_of_noise_are_not_too_small(rows, levels, classes):
    rng = np.random.default_rng(0)
    counter = counter_of(rng.integers(0, levels, (rows, 3000)), np.arange(rows) % classes)
    p_values = counter.evidence(np.arange(1, 3000), given=counter.store.column(0) % 2).p_values
    assert np.mean(p_values < 0.01) < 0.018
    assert np.median(p_values) == pytest.approx(0.5, abs=0.05)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(counting, "_THREADED_VALUES", 0)
    X, y = np.random.default_rng(0).integers(0, 4, (100, 9)), np.arange(100) % 2
    one, two = (counter_of(X, y, n_jobs).information(np.arange(9)) for n_jobs in (1, 2))
    assert np.array_equal(one, two)
