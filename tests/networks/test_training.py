from functools import partial

import numpy as np
import pytest
import torch

import infolens as il
from infolens.networks.architectures import Conv, Dense, ResNet
from infolens.networks.examples import Examples, choose_device
from infolens.networks.modules import build_network
from infolens.networks.schedules import Schedule
from infolens.networks.training import DivergedError, mean_loss, predict, train
from infolens.targets.reading import make_target

X = np.random.default_rng(0).normal(size=(257, 5, 5, 2)).astype(np.float32)
TRAIN, VALIDATION = np.arange(129), np.arange(129, 257)
DENSE = Dense((32,), ("relu",), dropout=0.0)
AVAILABLE = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}


def fit(y, schedule, design=DENSE, seed=0, values=X, device="cpu"):
    examples = Examples(values, make_target(y), TRAIN, choose_device(device))
    build = partial(build_network, design, examples.input_shape, examples.outputs)
    return train(build, examples, TRAIN, schedule, seed, VALIDATION), examples


def test_it_stops_after_more_than_seven_bad_epochs_and_keeps_the_best_weights():
    trained, examples = fit(np.random.default_rng(1).integers(2, size=257), Schedule(1e-2))
    losses = trained.validation_losses
    assert len(losses) == np.argmin(losses) + 1 + 8 < 30
    assert mean_loss(trained.network, examples, VALIDATION) == pytest.approx(min(losses))


@pytest.mark.parametrize("device", [name for name, there in AVAILABLE.items() if there])
@pytest.mark.parametrize(
    "design", [DENSE, Conv((8,), (1,), (False,), dropout=0), ResNet(8, (1,), 1)]
)
def test_numbers_are_learnt_and_come_back_in_their_own_units(design, device):
    values = X + 3 * X[:, :1, :1]
    y = 1000 + 50 * values.mean(axis=(1, 2)).astype(float)
    trained, examples = fit(y, Schedule(3e-2, 15, batch_size=32), design, 0, values, device)
    found = examples.scale.restore(predict(trained.network, examples, VALIDATION).cpu().numpy())
    assert np.abs(found - y[VALIDATION]).mean() < 0.3 * np.abs(y - 1000).mean()


def test_the_seed_alone_decides_and_the_callers_generator_is_left_alone():
    y = X[:, 0, 0, 0] > 0
    state = torch.get_rng_state()
    first, again, other = (fit(y, Schedule(1e-2, 2), seed=seed)[0] for seed in (1, 1, 2))
    assert first.validation_losses == again.validation_losses != other.validation_losses
    assert torch.equal(torch.get_rng_state(), state)


def test_divergence_is_an_error():
    with pytest.raises(DivergedError):
        fit(X[:, 0, 0, 0] > 0, Schedule(1e30), values=X * 1e20)


def test_one_cycle_rises_to_the_rate_and_falls_to_nothing():
    rates = [Schedule(0.1, one_cycle=True).rate_at(share) for share in (0, 0.25, 0.625, 1)]
    assert rates == pytest.approx([0, 0.1, 0.05, 0])


@pytest.mark.parametrize("name", ["abacus", "cuda:99"])
def test_an_absent_device_is_named(name):
    with pytest.raises(il.InputError, match=name):
        choose_device(name)
