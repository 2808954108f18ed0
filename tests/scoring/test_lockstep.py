import numpy as np
import pytest

import infolens as il
from infolens.models.base import Training
from infolens.models.networks import LockstepNetwork, lockstep_batches
from infolens.networks.architectures import ResNet
from infolens.networks.schedules import Schedule
from infolens.representations.pixels import Batches
from infolens.studies.ranking.problems import problem_from_arrays
from tests.pictures import bars

IMAGES, LABELS = bars(80)


def blank(*shape):
    return Batches(np.broadcast_to(np.uint8(0), shape))


@pytest.mark.parametrize(
    "y",
    [LABELS, IMAGES[:, 3, 3, :2] / 9, IMAGES[:, 3, 3] > 100],
    ids=["classes", "numbers", "labels"],
)
def test_each_in_lockstep_learns_what_it_would_have_learnt_alone(y):
    problem, _ = problem_from_arrays(IMAGES, y, None, None, 0)
    names = ("rgb", "dct", "lab")
    views = {name: Batches(il.make_representation(name).fit_transform(IMAGES)) for name in names}
    schedule = Schedule(1e-4, epochs=1, batch_size=16)
    family = LockstepNetwork(design=ResNet(4, (2, 1)), schedule=schedule)
    job = problem.target, problem.fold, Training(0, 0.2, "cpu")
    together = dict(family.predict_each(views, *job))
    for name, view in views.items():
        np.testing.assert_allclose(together[name], family.predict(view, *job), atol=1e-4)
    assert np.abs(together["rgb"] - together["dct"]).max() > 1e-2


def test_a_batch_has_one_shape_and_a_bounded_size():
    shapes = {name: blank(9, 8, 8, 3) for name in "abcde"} | {"odd": blank(9, 1, 1, 192)}
    assert list(lockstep_batches(shapes)) == [["a", "b", "c", "d"], ["e"], ["odd"]]


def test_candidates_too_large_to_hold_together_go_alone():
    large = {name: blank(4000, 128, 128, 3) for name in "ab"}
    assert list(lockstep_batches(large)) == [["a"], ["b"]]


@pytest.mark.parametrize("names", [("bars", "noise"), ("noise", "bars")])
def test_each_score_in_lockstep_goes_to_its_own_candidate(names):
    images, labels = bars(noise=5)
    arrays = {"bars": images, "noise": np.random.default_rng(0).permutation(images)}
    views = {name: arrays[name] for name in names}
    table = il.compare_representations(images, labels, views, ["resnet"], effort="quick").table
    assert table["name"].tolist() == ["bars", "noise"]
    assert table["low"][0] > table["high"][1]
