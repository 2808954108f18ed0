"""Copied rows are found, and rows that are equal by chance are left alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from infolens.columns.repeats import find_repeats
from infolens.columns.typed import read_columns

ROWS = 400
DISTINCT = {
    "one measurement": lambda rng: rng.normal(size=ROWS),
    "rounded": lambda rng: rng.normal(size=(ROWS, 4)).round(1),
    "gaps": lambda rng: np.where(rng.random((ROWS, 8)) < 0.1, np.nan, rng.random((ROWS, 8))),
    "many bits": lambda rng: rng.integers(2, size=(ROWS, 40)),
    "text": lambda rng: rng.choice(list("abcde"), (ROWS, 12)),
    "sparse": lambda rng: sparse.csr_array(rng.random((ROWS, 300)) < 0.05),
}
NATURAL = {
    "few discrete columns": lambda rng: rng.integers(4, size=(2000, 3)),
    "ages": lambda rng: rng.integers(18, 90, 2000),
    "a grid on another scale": lambda rng: np.exp(rng.integers(18, 90, 2000) / 10),
    "a price list": lambda rng: rng.random(200)[rng.zipf(1.3, 2000) % 200],
    "mostly zeros": lambda rng: rng.random((2000, 3)) * (rng.random((2000, 3)) < 0.2),
    "correlated and rounded": lambda rng: rng.normal(rng.normal(size=(2000, 1)), [0, 0.01]).round(
        2
    ),
    "noisy prototypes": lambda rng: (rng.random((2000, 1)) < 0.5) ^ (rng.random((2000, 30)) < 0.03),
}


def repeats_of(*tables):
    return find_repeats([read_columns(table) for table in tables])


@pytest.mark.parametrize("bootstrap", [False, True])
@pytest.mark.parametrize("kind", DISTINCT)
def test_each_copied_row_is_kept_once(kind, bootstrap):
    rng = np.random.default_rng(0)
    X, y = DISTINCT[kind](rng), rng.integers(2, size=ROWS)
    rows = rng.integers(ROWS, size=ROWS) if bootstrap else rng.permutation(5 * ROWS) % ROWS
    repeats = repeats_of(X[rows], y[rows])
    assert repeats_of(X, y) is None
    np.testing.assert_array_equal(np.sort(rows[repeats.kept]), np.unique(rows))
    np.testing.assert_array_equal(rows[repeats.kept][repeats.originals], rows)


@pytest.mark.parametrize("determined", [False, True])
@pytest.mark.parametrize("kind", NATURAL)
def test_rows_that_are_equal_by_chance_keep_their_counts(kind, determined):
    rng = np.random.default_rng(0)
    X = NATURAL[kind](rng)
    first = X.reshape(len(X), -1)[:, 0]
    assert repeats_of(X, first > first.mean() if determined else rng.random(len(X)) < 0.5) is None


def test_a_bootstrap_of_a_dozen_flags_is_found_though_chance_makes_equal_rows_too():
    rng = np.random.default_rng(0)
    X, y, rows = (
        rng.integers(2, size=(1000, 12)),
        np.arange(1000) % 2,
        rng.integers(1000, size=1000),
    )
    assert repeats_of(X, y) is None
    assert len(repeats_of(X[rows], y[rows]).kept) == pytest.approx(len(np.unique(rows)), rel=0.1)


def test_customers_who_share_their_shops_columns_are_no_copies():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(500, 12))[rng.integers(500, size=1000)]
    assert repeats_of(X, rng.random(1000) < 0.2) is None


def test_an_identifier_does_not_hide_copies():
    frame = pd.DataFrame(np.tile(np.random.default_rng(0).normal(size=(100, 3)), (3, 1)))
    assert len(repeats_of(frame.assign(id=np.arange(300))).kept) == 100


def test_a_heap_of_zeros_keeps_its_share_of_the_rows():
    x = np.repeat(np.random.default_rng(0).normal(size=ROWS).clip(0), 5)
    assert np.mean(x[repeats_of(x).kept] == 0) == np.mean(x == 0)
