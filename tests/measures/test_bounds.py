import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import infolens as il
from tests.measures.reference import binary_entropy


def table_bits(table):
    return (
        entropy(table.sum(0), base=2)
        + entropy(table.sum(1), base=2)
        - entropy(table.ravel(), base=2)
    )


@pytest.mark.parametrize("classes", [2, 10])
def test_fano_is_tight_on_a_symmetric_channel(classes):
    left = binary_entropy(0.1) + 0.1 * np.log2(classes - 1)
    bounds = il.error_bounds(np.log2(classes) - left, [1] * classes)
    assert (bounds.lower, bounds.upper) == pytest.approx((0.1, left / 2))


def test_hellman_raviv_is_tight_on_an_erasure_channel_in_either_unit():
    assert il.error_bounds(0.7, [0.5, 0.5]).upper == pytest.approx(0.3 / 2)
    assert il.error_bounds(0.7 * np.log(2), [0.5, 0.5], unit="nats").upper == pytest.approx(0.3 / 2)


def test_no_information_and_all_of_it():
    blind = il.error_bounds(0, [0.9, 0.1, 0])
    assert (blind.lower, blind.upper) == pytest.approx((0.1, 0.1))
    assert il.error_bounds(1, [5, 5]).upper == il.error_bounds(0, [1]).upper == 0


@given(st.lists(st.integers(0, 30), min_size=12, max_size=12).filter(any))
def test_the_bayes_error_lies_between_the_bounds(counts):
    table = np.reshape(counts, (4, 3))
    bounds = il.error_bounds(table_bits(table), table.sum(axis=0))
    assert bounds.lower - 1e-6 <= 1 - table.max(axis=1).sum() / table.sum() <= bounds.upper + 1e-9


def test_bias_bounds_hold_and_are_no_looser_than_the_sum_over_entropies():
    tables = np.random.default_rng(0).multinomial(30, [1 / 40] * 40, size=100).reshape(-1, 8, 5)
    shortfall = np.log2(40) - entropy(tables.reshape(100, -1), base=2, axis=1).mean()
    assert 0.5 < shortfall < il.entropy_bias_bound(40, 30) == pytest.approx(np.log2(1 + 39 / 30))
    three_terms = sum(il.entropy_bias_bound(levels, 30) for levels in (8, 5, 40))
    assert (
        0.5
        < np.mean([*map(table_bits, tables)])
        < il.information_bias_bound(8, 5, 30)
        < three_terms
    )


def test_bias_bounds_take_the_alphabet_of_an_image():
    assert il.information_bias_bound(256**3072, 2, 1024) == pytest.approx(8 * 3072 + 1 - 10)


def test_the_wrong_code_costs_the_divergence():
    p, q = [0.5, 0.25, 0.25, 0], [1, 1, 1, 1]
    assert il.cross_entropy(p, q) == pytest.approx(2)
    assert il.kl_divergence(p, q) == pytest.approx(2 - 1.5)
    assert il.kl_divergence(p, p) == 0
    assert il.kl_divergence(q, p) == il.cross_entropy(q, p) == np.inf


def test_value_counts_are_matched_by_label():
    p, q = (pd.Series(list(text)).value_counts() for text in ("aaab", "abbc"))
    assert il.cross_entropy(p, q) == pytest.approx(0.75 * 2 + 0.25 * 1)


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (il.error_bounds, (1.5, [0.5, 0.5]), "between 0 and the entropy"),
        (il.error_bounds, (np.nan, [0.5, 0.5]), "between 0 and the entropy"),
        (il.error_bounds, (0.5, ["a", "b"]), "not an array of numbers"),
        (il.kl_divergence, ([1, 1], [1, 1, 1]), "same outcomes"),
        (il.kl_divergence, ([1, np.nan], [1, 1]), "missing"),
        (il.cross_entropy, ([1, 1], [0, 0]), "no positive value"),
        (il.entropy_bias_bound, (4, 0), "1 or more"),
    ],
)
def test_impossible_arguments_are_refused(function, arguments, cause):
    with pytest.raises(il.InputError, match=cause):
        function(*arguments)


def test_cross_tables_are_matched_by_label():
    p = pd.DataFrame([[1, 3]], ["a"], ["u", "v"])
    q = pd.DataFrame([[2, 2], [3, 1]], ["b", "a"], ["v", "u"])
    assert il.kl_divergence(p, q) == pytest.approx(1)  # q spends half its mass on a row p lacks
