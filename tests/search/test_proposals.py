from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

import infolens as il
from infolens.networks.architectures import Conv, Dense
from infolens.networks.modules import build_network
from infolens.studies.search.sampler.cube import Cube
from infolens.studies.search.spaces import SPACES, conditions, fits
from infolens.studies.search.study import proposals
from infolens.studies.search.study.proposals import SAMPLERS, batch_of, propose
from infolens.studies.search.study.records import Trial


def test_ten_initial_points_are_followed_by_batches_of_six():
    expected = [range(10)] * 10 + [range(10, 16)] * 6 + [range(16, 22)]
    assert [batch_of(number) for number in range(17)] == expected


@pytest.mark.parametrize("family", SPACES)
@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 37), (192, 2, 2)])
def test_every_network_that_is_proposed_runs(family, shape):
    design = SPACES[family].architecture
    batch = propose(
        family, [], 4, "gp-hedge", 0, lambda setting: fits(design(setting), shape, 7, 1)
    )
    for setting, _ in batch:
        assert build_network(design(setting), shape, 7)(torch.zeros(2, *shape)).shape == (2, 7)


@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_two_settings_share_a_point_just_if_they_are_the_same_network(space):
    plain = Cube(space.distributions)
    cube = Cube(space.distributions, conditions(space.distributions))
    points = np.random.default_rng(0).random((12, plain.dimensions))
    for setting, other in pairwise(map(plain.decode, points)):
        for name in setting.keys() - {"learning_rate"}:
            changed = setting | {name: other[name]}
            same_network = space.architecture(changed) == space.architecture(setting)
            assert np.array_equal(*cube.encode([setting, changed])) == same_network


@pytest.mark.parametrize("family", SPACES)
def test_a_batch_moves_towards_the_learning_rates_that_did_well(family):
    def batch(history, count):
        return [s for s, _ in propose(family, history, count, "gp-hedge", 0, lambda s: True)]

    losses = [(setting, setting["learning_rate"]) for setting in batch([], 10)]
    history = [Trial("rgb", family, number, *both) for number, both in enumerate(losses)]
    assert max(setting["learning_rate"] for setting in batch(history, 3)) < 5e-4


def test_the_size_check_bounds_memory_and_work():
    wide = Dense((512,), ("relu",))
    assert fits(wide, (3, 64, 64), 10, 64 * 64)
    assert not fits(wide, (3, 512, 512), 10, 512 * 512)  # 400 million weights
    heavy = Conv((32, 32), (3, 3), (False, False))  # 10,080 multiplications a pixel
    assert not fits(heavy, (3, 32, 32), 10, 32 * 32)
    assert fits(replace(heavy, pooled=(True, False)), (3, 32, 32), 10, 32 * 32)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_every_sampler_gives_a_repeatable_batch_of_allowed_networks(sampler, undisturbed):
    def batch():
        return propose("dense", undisturbed.finished[:10], 2, sampler, 0, lambda s: s["depth"] != 2)

    first, second = settings = [setting for setting, _ in batch()]
    assert first != second
    assert 2 not in (first["depth"], second["depth"])
    assert settings == [setting for setting, _ in batch()]


def test_images_too_large_for_any_network_are_refused(monkeypatch):
    monkeypatch.setattr(proposals, "_MOST_DRAWS", 30)
    with pytest.raises(il.InputError, match="smaller images"):
        propose("dense", [], 1, "gp-hedge", 0, lambda setting: False)
