from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infolens as il
from infolens.information.measures.estimators.counting import (
    corrected_information,
    table_information,
)
from tests.measures.reference import binary_entropy

pytestmark = pytest.mark.filterwarnings("ignore::infolens.InfolensWarning")

samples = st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=40).map(np.transpose)


def plugin(*variables, **options):
    return il.mutual_information(*variables, estimator="plugin", **options)


@pytest.mark.parametrize(
    ("table", "bits"),
    [
        ([[9, 1], [1, 9]], 1 - binary_entropy(0.1)),
        ([[7, 3, 0], [0, 3, 7]], 1 - 0.3),
        ([[10, 0], [4, 6]], binary_entropy(0.3) - binary_entropy(0.4) / 2),
    ],
    ids=["symmetric", "erasure", "Z"],
)
def test_binary_channels(table, bits):
    x, y = np.indices(np.shape(table)).reshape(2, -1)
    counts = np.ravel(table)
    assert il.mutual_information(x, y, sample_weight=counts / 20) == pytest.approx(bits)
    assert plugin(x.repeat(counts), y.repeat(counts)) == pytest.approx(bits)
    many = x.repeat(counts * 500), y.repeat(counts * 500)
    assert il.mutual_information(*many) == pytest.approx(bits, abs=1e-3)
    assert il.conditional_entropy(*many) == pytest.approx(1 - bits, abs=1e-3)


@given(samples)
def test_chain_rule_and_symmetry(sample):
    x, y, z = sample
    assert plugin(np.c_[x, z], y) == pytest.approx(plugin(z, y) + plugin(x, y, z), abs=1e-12)
    entropies = il.entropy(x) + il.entropy(y) - il.entropy(np.c_[x, y])
    assert plugin(x, y) == pytest.approx(entropies, abs=1e-12)
    assert il.mutual_information(x, y, z) == pytest.approx(il.mutual_information(y, x, z))


@given(samples, st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_processing_adds_no_information(sample, function):
    x, y, _ = sample
    assert plugin(np.take(function, x), y) <= plugin(x, y) + 1e-12


@given(samples, st.sampled_from(["auto", "plugin", "corrected"]))
def test_whole_weights_repeat_rows(sample, estimator):
    x, y, weights = sample
    weights[0] += 1
    options = {"estimator": estimator, "x_types": "discrete", "y_types": "discrete"}
    weighted = il.mutual_information(x, y, sample_weight=weights, **options)
    repeated = il.mutual_information(x.repeat(weights), y.repeat(weights), **options)
    assert weighted == pytest.approx(repeated, abs=1e-12)


@pytest.mark.parametrize("x", [[0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 1, 2], [0, 1, 2, 3, 4, 5]])
def test_corrected_information_averages_exactly_zero_over_all_shuffles(x):
    x, z = np.array(x), np.zeros(6, int)
    shuffles = set(permutations([0, 0, 0, 1, 1, 2]))
    mean = np.mean([corrected_information(x, np.array(y), z) for y in shuffles])
    assert mean == pytest.approx(0, abs=1e-12)


@given(samples)
def test_tables_agree_with_rows(sample):
    x, y, z = sample
    table = np.zeros((1, 4, 4), int)
    np.add.at(table[0], (x, y), 1)
    assert table_information(table)[0] == pytest.approx(corrected_information(x, y, 0 * z))
