import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from infolens.networks.architectures import ACTIVATIONS, Conv, Dense, ResNet
from infolens.networks.modules import build_network, footprint

DESIGNS = [
    Dense((4,) * len(ACTIVATIONS), ACTIVATIONS),
    Conv((2, 3, 4, 5), (7, 5, 3, 1), (True, False, True, True), head=(6,)),
    ResNet(2, (1, 3, 2, 1), kernel=5),
]


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.family)
@given(shape=st.tuples(st.integers(1, 5), st.integers(1, 21), st.integers(1, 21)))
def test_every_architecture_fits_every_shape(design, shape):
    assert build_network(design, shape, 3)(torch.zeros(2, *shape)).shape == (2, 3)


def test_the_footprint_is_the_count_by_hand():
    found = footprint(Conv((8,), (3,), (True,)), (3, 10, 10), 4)
    assert found.parameters == 8 * (3 * 9 + 1) + 4 * (8 * 25 + 1)
    assert found.activations == 8 * 100 + 4
    assert found.multiplications == 8 * 100 * 3 * 9 + 4 * 8 * 25


def test_a_network_too_large_for_memory_is_measured_all_the_same():
    huge = Dense((10**6, 10**6), ("relu", "relu"))
    assert footprint(huge, (3, 64, 64), 2).parameters > 10**12


@pytest.mark.parametrize("sides", [(32, 32), (40, 53)])
def test_a_narrow_resnet_survives_backward_passes_on_several_threads(sides):
    network, before = build_network(ResNet(8, (2, 2)), (3, *sides), 25), torch.get_num_threads()
    try:
        for threads in (2, 3, 4):
            torch.set_num_threads(threads)
            for rows in (31, 32, 17):
                network(torch.ones(rows, *sides, 3).movedim(-1, 1)).sum().backward()
    finally:
        torch.set_num_threads(before)
    assert all(weights.grad.isfinite().all() for weights in network.parameters())
