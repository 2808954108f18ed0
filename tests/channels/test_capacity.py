import numpy as np
import pytest
from hypothesis import given
from scipy.stats import entropy

from infolens import InfolensWarning, InputError, channel_capacity
from tests.channels.reference import binary_entropy, counts, information


@pytest.mark.parametrize("e", [0, 0.11, 0.5, 0.9, 1])
def test_symmetric_and_erasure_channels(e):
    symmetric = channel_capacity([[1 - e, e], [e, 1 - e]])
    assert symmetric.capacity == pytest.approx(1 - binary_entropy(e), abs=1e-9)
    assert channel_capacity([[1 - e, e, 0], [0, e, 1 - e]]).capacity == pytest.approx(1 - e)


@pytest.mark.parametrize("e", [0.1, 0.5, 0.95])
def test_z_channel(e):
    found = channel_capacity([[1, 0], [e, 1 - e]])
    assert found.capacity == pytest.approx(np.log2(1 + (1 - e) * e ** (e / (1 - e))), abs=1e-9)
    ones = 1 / ((1 - e) * (1 + 2 ** (binary_entropy(e) / (1 - e))))
    assert found.input_distribution == pytest.approx([1 - ones, ones], abs=1e-5)


def test_a_useless_input_is_not_used_and_nats_are_nats():
    found = channel_capacity([[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]], unit="nats")
    assert (found.capacity, found.unit) == (pytest.approx(np.log(2), abs=1e-7), "nats")
    assert found.input_distribution == pytest.approx([0.5, 0, 0.5], abs=1e-6)


@given(counts())
def test_the_input_achieves_the_capacity_and_no_input_can_do_better(table):
    channel = table / table.sum(axis=1, keepdims=True)
    found = channel_capacity(channel)
    p = found.input_distribution
    assert information(p[:, None] * channel) == pytest.approx(found.capacity, abs=1e-12)
    assert max(entropy(row, p @ channel, base=2) for row in channel) <= found.capacity + 1.01e-7


def test_stopping_early_warns_and_still_brackets_the_truth():
    with pytest.warns(InfolensWarning, match="max_iterations"):
        found = channel_capacity([[1, 0], [0.5, 0.5]], max_iterations=2)
    assert found.capacity < np.log2(1.25) < found.capacity + found.gap


def test_nearly_equal_inputs_converge_in_few_steps():
    levels = np.linspace(-3, 3, 64)
    channel = np.exp(-2 * (levels[:, None] - levels) ** 2)
    channel /= channel.sum(axis=1, keepdims=True)
    assert channel_capacity(channel, max_iterations=5000).gap <= 1e-7


@pytest.mark.parametrize(
    ("channel", "options", "cause"),
    [
        ([[0.9, 0.3], [0.1, 0.7]], {}, "transpose"),
        ([[1, 0], [0, 0]], {}, "Row 1 .* sums to 0"),
        ([[1.5, -0.5]], {}, "negative"),
        ([[np.nan, 1]], {}, "missing"),
        ([[1], [0.5, 0.5]], {}, "matrix of numbers"),
        ([0.5, 0.5], {}, "shape"),
        ([[]], {}, "shape"),
        ([[1]], {"tolerance": 0}, "tolerance"),
        ([[1]], {"max_iterations": 0}, "max_iterations"),
        ([[1]], {"unit": "bytes"}, "unit"),
    ],
)
def test_bad_input_names_its_cause(channel, options, cause):
    with pytest.raises(InputError, match=cause):
        channel_capacity(channel, **options)
