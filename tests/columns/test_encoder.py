import numpy as np
import pandas as pd
import pytest

from infolens import InputError
from infolens.columns.encoder import Ranks, fit_encoder
from infolens.columns.outliers import outlier_limits
from infolens.columns.typed import read_columns


def mixed_table(rows=200):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": np.where(np.arange(rows) % 10, rng.normal(size=rows), np.nan),
            "kind": rng.choice(["p", "q", None], rows, p=[0.6, 0.3, 0.1]),
            "day": pd.to_datetime(rng.integers(9, size=rows), unit="D"),
            "huge": 2**60 + rng.integers(5, size=rows),
            "name": [f"n{row}" for row in range(rows)],
        }
    )


def test_a_new_table_gets_the_numbers_that_its_rows_got_in_fitting():
    table = mixed_table()
    columns = read_columns(table)
    encoder, rows = fit_encoder(columns), np.flatnonzero(table["huge"] > 2**60)[::-7]
    expected = encoder.standardised(columns)[rows]
    np.testing.assert_array_equal(encoder.standardised(table.iloc[rows]), expected)
    assert encoder.names(columns.names)[3:] == [
        *("size is missing", "kind = p", "kind = q", "kind = (missing)")
    ]


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_each_usable_column_has_unit_variance_at_any_scale(scale):
    table = mixed_table()
    columns = read_columns(table.assign(size=table["size"] * scale))
    encoder = fit_encoder(columns)
    variances = np.bincount(encoder.owners, encoder.standardised(columns).var(axis=0))
    assert variances == pytest.approx([1, 1, 1, 1])


def test_codes_follow_frequency_and_not_the_order_of_rows():
    table = pd.DataFrame({"kind": [*"cbabaa", *"dd"]})
    later = pd.DataFrame({"kind": [*"abdc", "new", None]})
    for rows in (table, table[::-1]):
        codes, categorical = fit_encoder(read_columns(rows)).coded(later)
        assert (codes.ravel().tolist(), categorical.tolist()) == ([0, 1, 2, 3, 4, 4], [True])


def test_text_in_a_numeric_column_of_a_new_table_is_named():
    table = mixed_table()
    with pytest.raises(InputError, match="size needs finite numbers, but holds 'big'"):
        fit_encoder(read_columns(table)).raw(table.assign(size="big"))


def test_ranks_come_from_the_training_rows_alone():
    matrix = np.array([[1, 10, 100, 55, 1e9, np.nan], [np.nan] * 5 + [1]]).T
    expected = [[0, 0.5, 1, 0.75, 1, np.nan], [np.nan] * 6]
    np.testing.assert_allclose(Ranks.fit(matrix[:3]).of(matrix).T, expected)


@pytest.mark.parametrize("rows", [2, 5, 19, 60])
def test_many_columns_get_the_limits_that_each_gets_alone(rows):
    rng = np.random.default_rng(rows)
    numbers = rng.standard_t(rng.choice([0.3, 1, 30], 300), size=(rows, 300))
    numbers[:, :50] = numbers[:, :50].round()
    numbers[-1, ::7] = np.nan
    alone = np.hstack([outlier_limits(column[:, np.newaxis]) for column in numbers.T])
    assert np.array_equal(outlier_limits(numbers), alone)
