from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

import infolens as il
from infolens.models import training as scoring
from infolens.networks import training
from infolens.networks.examples import Examples, choose_device
from infolens.networks.memory import advice_on_memory
from infolens.targets.reading import make_target
from tests.pictures import bars


class Viewing(nn.Module):
    """A convolution that is flattened by `view`, which needs the channels first in memory."""

    def __init__(self, shape, outputs):
        super().__init__()
        self.convolution = nn.Conv2d(shape[0], 4, 3, padding=1)
        self.linear = nn.Linear(4 * shape[1] * shape[2], outputs)

    def forward(self, batch):
        return self.linear(self.convolution(batch).view(len(batch), -1))


def viewing(shape, outputs):
    return Viewing(shape, outputs)


def test_a_users_network_may_call_view_on_grey_images():
    images, labels = bars(60, side=8)
    table = il.compare_representations(images[..., 0], labels, ["rgb"], [viewing]).table
    assert table["family"].tolist() == ["viewing"]


def test_a_representations_module_gives_grey_images_the_usual_strides():
    grey = bars(60, side=8)[0][..., :1]
    module = il.make_representation("rgb").fit(grey).to_torch()
    assert module(torch.from_numpy(grey).movedim(-1, 1)).stride() == (64, 64, 8, 1)


def test_grey_batches_for_mps_have_the_usual_strides(monkeypatch):
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: tensor)
    rows, target = np.arange(4), make_target([0, 1, 0, 1])
    examples = Examples(np.zeros((4, 8, 8, 1), np.float32), target, rows, torch.device("mps"))
    assert examples.inputs(torch.as_tensor(rows)).stride() == (64, 64, 8, 1)


@pytest.mark.parametrize("name", ["auto", "cuda"])
def test_the_current_gpu_is_the_one_that_is_used_and_seeded(name, monkeypatch):
    seeds = {}
    generators = [
        SimpleNamespace(manual_seed=lambda seed, gpu=gpu: seeds.update({gpu: seed}))
        for gpu in range(3)
    ]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 2)
    monkeypatch.setattr(torch.cuda, "default_generators", generators)
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda gpu: None)
    monkeypatch.setattr(torch.cuda, "set_rng_state", lambda state, gpu: None)
    with training._seeded(7, choose_device(name)):
        assert seeds == {2: 7}


@pytest.mark.parametrize("family", ["dense", viewing])
def test_running_out_of_memory_in_scoring_gives_advice(family, monkeypatch):
    def no_room(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(scoring, "train", no_room)
    with pytest.raises(il.InputError, match=r"^The device .* ran out of memory.*smaller images"):
        il.compare_representations(*bars(60, side=8), ["rgb"], [family])


def test_the_cpus_own_allocation_failure_is_known_and_other_errors_pass():
    cpu = torch.device("cpu")
    with pytest.raises(il.InputError, match="out of memory"), advice_on_memory(cpu):
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(RuntimeError, match="size"), advice_on_memory(cpu):
        torch.ones(2) + torch.ones(3)
