from functools import partial

import numpy as np
import pytest

import infolens as il
from infolens.networks.architectures import ResNet
from infolens.networks.schedules import Schedule
from infolens.representations.pixels import Batches
from infolens.scoring.problems import problem_from_arrays
from infolens.scoring.short_training import network_predictions
from infolens.scoring.teams import form_teams, joined_channels
from tests.pictures import bars

IMAGES, LABELS = bars(80)


def blank(*shape):
    return Batches(np.broadcast_to(np.uint8(0), shape))


@pytest.mark.parametrize("y", [LABELS, IMAGES[:, 3, 3, :2] / 9], ids=["classes", "numbers"])
def test_each_of_a_team_learns_what_it_would_have_learnt_alone(y):
    problem, _ = problem_from_arrays(IMAGES, y, None, None, 0)
    team = [Batches(il.make_representation(n).fit_transform(IMAGES)) for n in ("rgb", "dct", "lab")]
    schedule = Schedule(1e-4, epochs=1, batch_size=16)
    predict = partial(network_predictions, ResNet(4, (2, 1)), schedule, length=0.2, device="cpu")
    together = predict(joined_channels(team), problem, 0, team=3)
    alone = [predict(member.joined(), problem, 0) for member in team]
    for position, expected in enumerate(alone):
        np.testing.assert_allclose(together[position::3], expected, atol=1e-4)
    assert np.abs(alone[0] - alone[1]).max() > 1e-2


def test_a_team_has_one_shape_and_a_bounded_size():
    shapes = {name: blank(9, 8, 8, 3) for name in "abcde"} | {"odd": blank(9, 1, 1, 192)}
    assert list(form_teams(shapes, 4)) == [["a", "b", "c", "d"], ["e"], ["odd"]]


def test_candidates_too_large_to_hold_together_go_alone():
    large = {name: blank(4000, 128, 128, 3) for name in "ab"}
    assert list(form_teams(large, 4)) == [["a"], ["b"]]


@pytest.mark.parametrize("names", [("bars", "noise"), ("noise", "bars")])
def test_each_score_of_a_team_goes_to_its_own_candidate(names):
    images, labels = bars(noise=5)
    arrays = {"bars": images, "noise": np.random.default_rng(0).permutation(images)}
    team = {name: arrays[name] for name in names}
    table = il.compare_representations(images, labels, team, ["resnet"], effort="quick").table
    assert table["name"].tolist() == ["bars", "noise"]
    assert table["low"][0] > table["high"][1]
