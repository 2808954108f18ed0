import numpy as np
import pytest

from infolens.information.measures.kernels.radix import sort_keys

EXTREMES = np.iinfo(np.int64).min, np.iinfo(np.int64).max


@pytest.mark.parametrize("rows", [100, 3000])
@pytest.mark.parametrize("with_extremes", [False, True])
def test_keys_of_every_spread_are_sorted(rows, with_extremes):
    """The extremes leave the other keys fewer leading bits, down to none that differ."""
    rng = np.random.default_rng(0)
    block = np.stack([rng.integers(-(2**bits), 2**bits, rows) for bits in range(64)])
    if with_extremes:
        block[:, 5:7] = EXTREMES
    expected = np.sort(block)
    sort_keys(block)
    np.testing.assert_array_equal(block, expected)
